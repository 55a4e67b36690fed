#pragma once

#include <memory>
#include <span>

#include "data/sequence.h"

struct whisper_context;

namespace vitreo {

struct SpeechOptions {
  /// A GGML file, or a model that whisper.cpp publishes. On a CPU, 8-bit weights run twice as fast as 16-bit ones, and
  /// sizes above this one take many times as long as the video lasts.
  std::string model = "small-q8_0";
  std::string language;  ///< A code such as "en"; found from the sound if empty.
};

/// Speech to text with whisper.cpp, in bounded memory. The model is fetched and loaded when there is first sound.
class Transcriber {
 public:
  explicit Transcriber(SpeechOptions options);

  /// Nothing for a video without speech.
  std::vector<Cue> transcribe(const fs::path& video, double duration_s);

 private:
  struct Hearing;

  whisper_context* model();
  void hear(std::span<const float> samples, const std::vector<bool>& audible, size_t first_tick, size_t end_tick,
            Hearing& hearing);

  SpeechOptions options_;
  std::unique_ptr<whisper_context, void (*)(whisper_context*)> model_;
  std::exception_ptr failure_to_load_;
};

}  // namespace vitreo
