#pragma once

#include "data/annotations/annotation_track.h"
#include "data/subtitles.h"

namespace vitreo {

/// Whether `read_transcript` is the reader for this file; an AnnotationFile reads the others.
bool is_transcript_file(const fs::path& path);

/// SubRip, WebVTT, or the JSON of Whisper or whisper.cpp.
AnnotationTrack read_transcript(const fs::path& path);

/// The narration in the captions of `path`, with each phrase of rolling or word-highlighted captions once.
AnnotationTrack convert_captions(const fs::path& path, const std::vector<Caption>& captions);

/// False for nothing at all, and for notes such as "[Music]".
bool is_speech(std::string_view text);

}  // namespace vitreo
