#pragma once

#include <map>

#include "data/annotations/column_names.h"
#include "data/importing/media_options.h"
#include "data/speech/transcriber.h"

namespace vitreo {

/// Paths that are empty, and rates that are 0, were not given.
struct ImportOptions {
  MediaOptions media;
  fs::path out;
  Sampling sampling;
  std::map<AnnotationKind, fs::path> annotations;
  ColumnOverrides phase_columns;
  fs::path phase_map;
  double label_fps = 0;
  bool transcribe = false;
  SpeechOptions speech;
};

struct ImportResult {
  std::string summary;                ///< What was found, matched and left unlabelled.
  std::vector<std::string> problems;  ///< One line for each input that was not imported.
};

/// A fault that concerns one video is among the `problems`; one that concerns all of them is an InputError.
ImportResult import_footage(const ImportOptions& options);

}  // namespace vitreo
