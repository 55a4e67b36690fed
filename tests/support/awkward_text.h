#pragma once

#include <array>
#include <string>

#include "core/random.h"

namespace vitreo {

/// Up to a dozen of the pieces that mean something to YAML, CSV, subtitles, HTML or a tokenizer. It is in Unicode's
/// NFC.
inline std::string awkward_text(Random& random) {
  static constexpr std::array kPieces = {"peel", " ",    "  ",   "\t",  "\n", ",",         ";",   "\"",   "'",
                                         "=",    "-",    "@",    "#",   ": ", "[",         "{\\", "}",    "<b>",
                                         "<",    "&",    "&lt;", "-->", "\\", "1",         "0.5", "null", "NOTE",
                                         "é",    "глаз", "眼底", "👁",  "'s", "<|im_end|>"};
  std::string text;
  for (size_t pieces = random.index(13); pieces > 0; --pieces) text += random.pick(kPieces);
  return text;
}

}  // namespace vitreo
