#pragma once

#include "trainer/engine/task.h"
#include "trainer/tasks/video_text_batch.h"

namespace vitreo {

/// The embeddings of a VideoTextBatch.
struct EmbeddedPassages {
  Level level;
  Tensor frames;  ///< [view, passage, frame, dimension]: the plain view and, at the clip level, perhaps two more.
  Tensor parents;
  Tensor children;
  Tensor owners;  ///< The parent of each child, in rising order, and then -1 for any padding.

  /// The same on the host, without padding. Only the order loss reads it.
  std::vector<int64_t> host_owners;
};

/// PeskaVLP's losses at one level. docs/training.md states them.
Losses text_losses(const EmbeddedPassages& passages, double order_weight);

}  // namespace vitreo
