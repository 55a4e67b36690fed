#pragma once

#include <functional>
#include <variant>

#include "data/annotations/column_names.h"

namespace vitreo {

/// One video's labels: a row for each frame, or a track of segments.
using VideoLabels = std::variant<LabelTable, AnnotationTrack>;

/// By video name. Each function may be called on any thread.
using LabelReaders = std::map<std::string, std::function<VideoLabels()>>;

/// The videos in a dataset, a file or a directory of files. A single file may hold many; a file in a directory, one.
LabelReaders find_label_files(const fs::path& path, const ColumnOverrides& columns);

}  // namespace vitreo
