#pragma once

#include <functional>

#include "data/source/sample_source.h"

namespace vitreo {

struct ViewerOptions {
  std::string title;
  size_t index = 0;                         ///< The sequence that plays.
  size_t neighbours = 0;                    ///< Sequences in the grid.
  size_t sampled = 0;                       ///< Sequences whose settings are counted.
  std::function<Json(size_t)> settings_of;  ///< What was drawn for a sequence.
  std::vector<Stream> streams;
  fs::path run;  ///< If given, its predictions are drawn over the labels.
};

/// A page that needs no server or network.
void write_viewer(const fs::path& path, SampleSource& source, const ViewerOptions& options);

}  // namespace vitreo
