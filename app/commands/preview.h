#pragma once

#include "core/settings/config.h"
#include "data/source/sample_source.h"

namespace vitreo {

struct PreviewOptions {
  ConfigChoice source{"standard", {}};  ///< A scene, or a dataset's folder.
  fs::path out;
  std::string sequence;
  uint64_t seed = 0;
  bool overwrite = false;
  fs::path run;  ///< For a page: whose predictions to draw.
};

void preview(const PreviewOptions& options);

/// A PNG of frames from all through a sequence, above its label curves.
std::string contact_sheet(SampleSource& source, size_t index);

}  // namespace vitreo
