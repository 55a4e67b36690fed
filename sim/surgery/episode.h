#pragma once

#include "data/sequence.h"
#include "sim/surgery/snapshot.h"

namespace vitreo {

/// One whole operation, ready to be rendered in any order.
struct Episode {
  std::shared_ptr<const SimulationModel> model;
  std::vector<Snapshot> frames;
  std::vector<Event> events;
  Sequence sequence;
};

/// Performs operation `index` of a seed. It needs no Vulkan, and depends on no other operation.
Episode rollout(const Config& scene, uint64_t seed, size_t index);

/// The same frames without the working instrument, relabelled and without texts. The light pipe stays.
Episode remove_instrument(Episode episode);

/// The length of its video, which ends with a trajectory if that is shorter.
double filmed_s(const ProcedureSettings& procedure);

std::string sequence_id(size_t index);
std::string eye_id_of(Key sequence);

/// At a word each, this many voxels fill the 128 MiB that any Vulkan device can bind.
constexpr size_t kMostVoxels = size_t{128} * 512 * 512;

/// The shape of any stream in a scene, whether or not the scene stores it.
ImageShape shape_of(const Scene& scene, Stream stream);

}  // namespace vitreo
