#pragma once

#include <functional>

#include "data/questions/instructions.h"
#include "trainer/trainer.h"

// All that other layers see of SurgVidLM. It includes nothing of LibTorch.
namespace vitreo {

/// A video, and the questions to learn about it.
struct Lesson {
  SampleSource* source;
  size_t index;
  std::vector<Instruction> instructions;
};

/// Reads the language model that a job names, so that a fault shows before any work starts.
class VidlmTrainer {
 public:
  explicit VidlmTrainer(const TrainingJob& job);
  ~VidlmTrainer();
  VidlmTrainer(const VidlmTrainer&) = delete;
  VidlmTrainer& operator=(const VidlmTrainer&) = delete;

  /// Follows `Trainer::train`. Trains both phases and the finder of clips, and writes vidlm/ into the job's folder.
  /// Returns the steps taken and chosen.
  Json train(const std::vector<Lesson>& training, const std::vector<Lesson>& validation);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The files of a run that its answers depend on, beside `weights_of`.
std::vector<fs::path> answering_weights_of(const fs::path& run);

/// Questions to a trained run about one video.
class Interview {
 public:
  struct Question {
    std::string text;
    std::optional<TimeSpan> clip;  ///< Nothing for the whole video.
  };

  Interview() = default;
  virtual ~Interview() = default;
  Interview(const Interview&) = delete;
  Interview& operator=(const Interview&) = delete;

  /// The clip that a question seems to be about; nothing if it is about the whole video.
  virtual std::optional<TimeSpan> find_clip(const std::string& question) = 0;

  /// Many questions are quicker together. For a single one, `hear` gets the answer's bytes as they come.
  virtual std::vector<std::string> answer(const std::vector<Question>& questions,
                                          const std::function<void(std::string_view)>& hear) = 0;
};

class Answerer {
 public:
  Answerer(const Recipe& recipe, const std::vector<std::string>& phases, const fs::path& run);
  ~Answerer();
  Answerer(const Answerer&) = delete;
  Answerer& operator=(const Answerer&) = delete;

  /// It must outlive neither the answerer nor the source.
  std::unique_ptr<Interview> interview(SampleSource& source, size_t index) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vitreo
