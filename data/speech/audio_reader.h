#pragma once

#include <memory>
#include <vector>

#include "core/files.h"

namespace vitreo {

/// A video's sound as one channel. Sample n sounds at n / kRate seconds on the player's clock, so gaps are silence.
class AudioReader {
 public:
  static constexpr int kRate = 16000;

  explicit AudioReader(const fs::path& video);
  ~AudioReader();
  AudioReader(const AudioReader&) = delete;
  AudioReader& operator=(const AudioReader&) = delete;

  /// Appends until `samples` holds `count` or a few more. False once the sound has ended, or if there is none.
  bool fill(std::vector<float>& samples, size_t count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vitreo
