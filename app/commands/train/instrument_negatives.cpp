#include "app/commands/train/instrument_negatives.h"

#include "sim/scene.h"
#include "sim/simulator.h"

namespace vitreo {
namespace {

/// Many eyes with few frames each, since the vessels of one eye can look like an instrument in all its frames.
constexpr int kStepsPerNegativeSequence = 3;
constexpr int kMaxNegativeSequences = 500;

Config find_training_scene(const TrainingJob& job) {
  for (const TrainingPart& part : job.training) {
    if (const Json metadata = part.source->get_metadata(); metadata.contains("settings_given"))
      return metadata["settings_given"].get<Config>();
  }
  return load_scene({job.recipe.data.scene, {}});
}

}  // namespace

DatasetSubset open_instrument_negatives(const TrainingJob& job) {
  Config scene = find_training_scene(job);
  // A stored dataset's rigs and trajectory may be gone, and no instrument is drawn anyway.
  std::erase_if(scene, [](const auto& setting) {
    return setting.first.ends_with("_rig") || setting.first.starts_with("procedure.") ||
           setting.first.starts_with("output.");
  });
  for (const auto& [key, value] :
       load_scene({"standard",
                   {"procedure={duration_s: 20, fps: 0.4, kind: {choice: [erm_peel, survey]}}",
                    "output.streams=[microscope]"}}))
    scene[key] = value;
  const int count = std::clamp(job.recipe.presence.steps / kStepsPerNegativeSequence, 1, kMaxNegativeSequences);
  const auto simulator =
      std::make_shared<Simulator>(scene, Key(job.seed).child("instrument_negatives").bits(), count,
                                  Simulator::DeviceInitMode::when_needed, Simulator::InstrumentMode::removed);
  return {"instrument negatives", simulator, every_index(*simulator)};
}

}  // namespace vitreo
