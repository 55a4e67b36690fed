#pragma once

#include "data/source/sample_source.h"
#include "eval/metrics/latent.h"
#include "eval/metrics/predictions.h"
#include "trainer/recipe.h"

// All that other layers see of the trainer. It includes nothing of LibTorch.
namespace vitreo {

/// Some sequences of a source, and how often batches draw from them.
struct TrainingPart {
  SampleSource* source;
  std::vector<size_t> indices;
  double weight = 1;
};

struct TrainingJob {
  Recipe recipe;
  uint64_t seed = 0;
  std::vector<std::string> phases;  ///< A frame of any other phase counts as unlabelled.
  std::vector<TrainingPart> training;
  std::vector<TrainingPart> validation;
  Json inputs;  ///< What identifies those sequences; it enters the names of the checkpoints.
  fs::path folder;
  fs::path checkpoints = folder / "checkpoints";  ///< Runs that share it share the stages that they have in common.

  /// Frames without an instrument, for the presence stage. With none, instrument presence is not learnt.
  std::vector<TrainingPart> instrument_negatives;
};

/// The sequences of `parts` that are in the window at the start of a stage, in sampling order.
std::vector<TrainingPart> select_first_window(const TrainingJob& job, const std::vector<TrainingPart>& parts);

/// The sequences of `job.training` that any of Stages A, B and C can draw, in sampling order. For a simulated source,
/// their number is bounded by the steps.
std::vector<TrainingPart> select_sampled_sequences(const TrainingJob& job);

inline fs::path weights_of(const fs::path& run) { return run / "model.safetensors"; }

/// Reads the pretrained weights and earlier runs that a job names, so that a fault shows before any work starts.
/// The job's sources are not touched until `train`.
class Trainer {
 public:
  explicit Trainer(const TrainingJob& job);
  ~Trainer();
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  /// Trains Stages A, B and C and the presence heads, and writes model.safetensors. Finished stages are kept, and an
  /// unfinished one resumes. Returns what was chosen and measured on the way.
  Json train();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Takes one video's frames in order. Its memory does not grow with the video, bar a few numbers for each frame.
class Watcher {
 public:
  Watcher() = default;
  virtual ~Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// The microscope's frames and, if a method needs them, both B-scans.
  virtual void add(const Batch& frames) = 0;

  /// A row for each frame, at these times.
  virtual Predictions finish(const std::vector<double>& times_s) = 0;
};

/// The physical region of a B-scan that the model sees. A fraction above 1 pads the scan, and one below 1 crops it.
struct ScanWindow {
  double depth_mm = kMissing;
  double depth_fraction = 1;  ///< Of the scan's own depth.
  double width_fraction = 1;
};

struct WatchOptions {
  std::vector<Method> methods;
  double fps = 0;
  ScanWindow scan_window;
  bool frame_by_frame = false;  ///< Method::online answers each frame as it is added, rather than many together.
};

class Predictor {
 public:
  Predictor(const Recipe& recipe, const std::vector<std::string>& phases, const fs::path& weights);
  ~Predictor();
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  bool has_online_model() const;

  /// The watcher must not outlive the predictor.
  std::unique_ptr<Watcher> watch(const WatchOptions& options) const;

  /// Every method that the model allows, and with a `scan_window` those that use B-scans. No method abstains.
  Predictions predict(SampleSource& source, size_t index, const std::optional<ScanWindow>& scan_window) const;

  /// For each microscope frame, the probability that it is like the training videos; 1 if the model has no such head.
  std::vector<double> compute_domain_confidences(const Batch& frames) const;

  /// Places in the shared space, as unit vectors: of a text, and of each frame by the microscope and, with a
  /// `scan_window`, by its B-scans.
  Embedding embed(const std::string& text) const;
  std::map<Modality, std::vector<Embedding>> embed(const Batch& frames,
                                                   const std::optional<ScanWindow>& scan_window = {}) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// A text's words in lower case, as the bag of words takes them.
std::vector<std::string> split_into_words(const std::string& text);

/// Whether a model can use the sequence's B-scans: it has both, and their row spacing.
bool has_scans(const Sequence& sequence);

/// The streams that a model takes from it. A sequence without the microscope's is an InputError.
std::vector<Stream> streams_seen(const Sequence& sequence);

/// Which device a choice gives, and why. Asking for CUDA where there is none is an InputError.
std::string describe_training_device(DeviceChoice choice);

/// Runs a convolution forward and backward on the default training device, and returns one line that says so. A result
/// that differs from the CPU's in double precision is a Failure.
std::string check_training_device();

/// Reads the first frame of `source` as training does, and returns one line that says whether it arrives in shared
/// device memory or through the host. Bytes that differ from those of `SampleSource::read` are a Failure.
std::string check_handover(SampleSource& source);

}  // namespace vitreo
