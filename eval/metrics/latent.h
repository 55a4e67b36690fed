#pragma once

#include <array>
#include <map>

#include "core/enum.h"
#include "core/json.h"

namespace vitreo {

VITREO_ENUM(Modality, text, microscope, oct)

/// A unit vector.
using Embedding = std::vector<float>;

/// One held-out frame in the shared space, by each modality that it has.
struct LatentItem {
  std::string phase;
  std::string text;  ///< Every item with this text is a match for it.
  std::map<Modality, Embedding> embeddings;
};

/// For each ordered pair of modalities, as "text_to_oct": recall at 1 and 10, what chance would give, and the mean
/// cosine distances of matched and unmatched pairs. Each text counts once in a gallery.
Json retrieval_metrics(const std::vector<LatentItem>& items);

struct MapPoint {
  std::array<float, 2> place;
  Modality modality;
  std::string phase;
};

/// The first two principal components of all embeddings, once each modality's own mean is taken away.
std::vector<MapPoint> latent_map(const std::vector<LatentItem>& items);

}  // namespace vitreo
