#pragma once

#include "trainer/trainer.h"

namespace vitreo {

/// Embeds up to `most` frames, evenly spread over a sequence. A simulated frame's text is a query for its action that
/// the narration never uses; a real one's is what is being said.
std::vector<LatentItem> latent_items(const Predictor& predictor, SampleSource& source, size_t index, size_t most,
                                     const std::optional<ScanWindow>& scan_window);

}  // namespace vitreo
