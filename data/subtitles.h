#pragma once

#include "data/sequence.h"

namespace vitreo {

std::string to_webvtt(const std::vector<Cue>& cues);

/// A cue as it stands in a file, without its markup.
struct Caption {
  double start_s = 0;
  double end_s = 0;
  std::vector<std::string> lines;
  size_t line = 0;           ///< Of its times in the file.
  size_t highlight_end = 0;  ///< Increases with the position of its first closing tag; 0 if it has none.

  /// Removes the markup from a line of text, and appends what is left.
  void add_line(std::string_view markup);
};

/// Reads WebVTT or SubRip.
std::vector<Caption> read_captions(const fs::path& path);

/// The same, with the lines of each cue joined by spaces.
std::vector<Cue> read_subtitles(const fs::path& path);

}  // namespace vitreo
