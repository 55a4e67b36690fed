#pragma once

#include "data/label_table.h"

namespace vitreo {

/// One video's predictions, to be shown without any truth.
struct Timeline {
  std::string name;
  std::string about;  ///< Which run and method predicted them.
  std::string notice;
  std::vector<std::string> phases;
  LabelTable predicted;
  double duration_s;
  std::map<size_t, std::string> jpegs;  ///< By frame.
};

void write_timeline(const fs::path& path, const Timeline& timeline);

}  // namespace vitreo
