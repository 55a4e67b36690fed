#pragma once

#include "tests/support/scratch.h"

namespace vitreo {

/// Runs the ffmpeg program in the scratch folder.
inline void ffmpeg(const Scratch& scratch, const std::string& arguments) {
  const std::string line = fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {}", scratch.path(), arguments);
  ASSERT_EQ(std::system(line.c_str()), 0) << line;  // NOLINT(bugprone-command-processor): the tests' own commands
}

/// Input options for a grey video whose frames show their own numbers, as 16 bars that spell them in binary.
inline std::string counting_video(const std::string& rate, double duration_s) {
  return fmt::format(
      "-f lavfi -i "
      "\"color=s=16x2:r={}:d={},format=gray,geq='255*mod(floor(N/pow(2,X)),2)',scale=64:16:flags=neighbor,setsar=1\" ",
      rate, duration_s);
}

/// The number on a frame of `counting_video`, with any number of channels.
inline int number_on(std::span<const uint8_t> pixels, int channels = 3) {
  int number = 0;
  for (int bit = 0; bit < 16; ++bit) number += pixels[channels * (8 * 64 + 4 * bit + 2)] > 127 ? 1 << bit : 0;
  return number;
}

}  // namespace vitreo
