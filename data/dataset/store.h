#pragma once

#include <functional>

#include "data/dataset/shard.h"
#include "data/sequence.h"

namespace vitreo {

/// A sequence's folder, as an earlier command left it.
struct StoredSequence {
  fs::path folder;
  Json receipt;                      ///< Its row of the manifest, kept beside its files; null if that is lost.
  std::vector<std::string> altered;  ///< Files that are missing, or not as they were written.

  bool intact() const { return altered.empty(); }
};

/// Every sequence in a dataset's folder, finished or not, checked against its receipt.
std::vector<StoredSequence> stored_sequences(const fs::path& dataset);

/// Stores a sequence whole or not at all, in place of any with its id. `add_frames` fills its shard. Returns the
/// receipt, which is `row` with the sequence's ids, length and checksums.
Json store_sequence(const fs::path& dataset, const Sequence& sequence, Json row,
                    const std::function<void(ShardWriter&)>& add_frames);

/// The name and bytes of the shard's member that holds a frame's labels. It follows the frame's pictures.
std::pair<std::string, std::string> labels_member(const Sequence& sequence, size_t frame);

/// Removes a sequence's folder, if it is there, so that a crash leaves all of it or none.
void discard_sequence(const fs::path& folder);

}  // namespace vitreo
