#pragma once

#include "data/source/sample_source.h"

namespace vitreo {

/// Stores every sequence of `source` as a dataset in `folder`.
///
/// Each sequence appears whole or not at all, and the manifest comes last. Called again, it keeps the sequences whose
/// checksums hold and makes the rest. `expected_frames` sizes the progress bar.
void write_dataset(SampleSource& source, const fs::path& folder, size_t expected_frames);

/// The shard's members for some frames of one sequence, as names and bytes.
std::vector<std::pair<std::string, std::string>> encode_frames(SampleSource& source, std::span<const FrameRef> frames);

}  // namespace vitreo
