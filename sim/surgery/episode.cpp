#include "sim/surgery/episode.h"

#include "core/error.h"
#include "shaders/shared/mask_classes.h"
#include "sim/surgery/control/controllers.h"
#include "sim/surgery/labels.h"
#include "sim/surgery/words/story.h"

namespace vitreo {
namespace {

bool replays(const ProcedureSettings& procedure) {
  return !procedure.trajectory.empty() && procedure.kind != ProcedureKind::survey;
}

Recording perform(const SimulationModel& model) {
  const ProcedureSettings& procedure = model.scene.procedure;
  Recording recording(model, filmed_s(procedure));
  if (replays(procedure)) {
    Trajectory(procedure.trajectory).replay(recording);
    return recording;
  }
  if (procedure.kind == ProcedureKind::erm_peel) perform_erm_peel(recording);
  if (procedure.kind == ProcedureKind::subretinal_injection) perform_injection(recording);
  if (procedure.kind == ProcedureKind::survey) perform_survey(recording);
  return recording;
}

Json details_of(const Episode& episode) {
  const SimulationModel& model = *episode.model;
  const Scene& scene = model.scene;
  Json events = Json::array();
  for (const Event& event : episode.events) {
    Json& entry = events.emplace_back(Json{{"time_s", rounded_s(event.time_s)}, {"kind", name_of(event.kind)}});
    if (event.membrane) entry["membrane"] = name_of(*event.membrane);
  }
  const auto trocar = [&](Port port) {
    const vec3 place_mm = from_fovea_mm(model.eye, model.trocar_mm(port));
    return Json::array({place_mm.x, place_mm.y, place_mm.z});
  };
  return {{"oct_um_per_column", 1000 * scene.drawn()["oct.width_mm"].get<double>() / scene.oct.size.width},
          {"camera",
           {{"model", "unified"},
            {"width", scene.microscope.size.width},
            {"height", scene.microscope.size.height},
            {"depth_um_per_unit", kDepthUmPerUnit},
            {"per_frame", "the camera_* columns of labels.csv"}}},
          {"trocars_mm",
           {{"work", trocar(Port::work)}, {"light", trocar(Port::light)}, {"infusion", trocar(Port::infusion)}}},
          {"settings", scene.drawn()},
          {"events", events}};
}

}  // namespace

double filmed_s(const ProcedureSettings& procedure) {
  return std::min<double>(procedure.duration_s,
                          replays(procedure) ? Trajectory(procedure.trajectory).duration_s() : INFINITY);
}

std::string sequence_id(size_t index) { return fmt::format("seq{:05}", index); }

std::string eye_id_of(Key sequence) { return fmt::format("eye-{:016x}", sequence.bits()); }

ImageShape shape_of(const Scene& scene, Stream stream) {
  const auto [width, height] = scene.microscope.size;
  const Size scan = scene.oct.size;
  switch (stream) {
    case Stream::microscope:
    case Stream::microscope_right:
      return {width, height, 3};
    case Stream::microscope_mask:
      return {width, height};
    case Stream::depth:
      return {width, height, 1, 2};
    case Stream::oct_along:
    case Stream::oct_across:
    case Stream::oct_along_mask:
    case Stream::oct_across_mask:
    case Stream::oct_volume:
      break;
  }
  const ImageShape shape{scan.width, scan.height * (stream == Stream::oct_volume ? scene.oct.volume_slices : 1)};
  if (shape.bytes() > kMostVoxels)
    throw InputError("oct.volume_slices: {} slices of {}x{} are over the limit of {} voxels", scene.oct.volume_slices,
                     scan.width, scan.height, kMostVoxels);
  return shape;
}

Episode rollout(const Config& scene, uint64_t seed, size_t index) {
  const Key key = sequence_key(seed, index);
  Episode episode;
  episode.model = std::make_shared<const SimulationModel>(draw_scene(scene, key), key);
  const SimulationModel& model = *episode.model;
  Recording recording = perform(model);
  episode.frames = recording.take_frames();
  episode.events = recording.state().events;

  Sequence& sequence = episode.sequence;
  sequence.id = sequence_id(index);
  sequence.eye_id = eye_id_of(key);
  sequence.fps = model.scene.procedure.fps;
  sequence.oct_um_per_row = 1000 * model.scene.drawn()["oct.depth_mm"].get<double>() / model.scene.oct.size.height;
  sequence.image_format = model.scene.output.image_format;
  for (const Stream stream : model.scene.output.streams) sequence.streams[stream] = shape_of(model.scene, stream);
  sequence.labels = label_frames(model, episode.frames);
  sequence.details = details_of(episode);
  tell_story(episode);
  return episode;
}

Episode remove_instrument(Episode episode) {
  for (Snapshot& snapshot : episode.frames) {
    if (snapshot.command.works_inside()) snapshot.command.instrument.reset();
  }
  Sequence& sequence = episode.sequence;
  sequence.labels = label_frames(*episode.model, episode.frames);
  sequence.narration.clear();
  sequence.keysteps.clear();
  sequence.abstract.clear();
  return episode;
}

}  // namespace vitreo
