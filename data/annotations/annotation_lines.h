#pragma once

#include "data/annotations/annotation_track.h"

namespace vitreo {

/// A title may take this many lines above a header or the first annotation.
constexpr size_t kMaxTitleLines = 50;

/// Reads annotations that are not a table: lines such as "1:05 Peeling" or "25 1", or phases without times, one for
/// each frame. The track has no entries if `lines` are none of these.
AnnotationTrack read_annotation_lines(const fs::path& path, AnnotationKind kind,
                                      std::span<const std::string_view> lines);

}  // namespace vitreo
