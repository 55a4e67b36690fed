// vitreo._sources: the simulator and stored datasets. vitreo/_sources.pyi has its types.
#include "core/assets.h"
#include "core/error.h"
#include "core/parallel/threads.h"
#include "data/dataset/dataset.h"
#include "python/bindings/convert.h"
#include "sim/scene.h"
#include "sim/simulator.h"
#include "sim/teleoperation.h"

namespace vitreo {
namespace {

using Words = std::vector<std::string>;

nb::dict read(SampleSource& source, const std::vector<std::pair<size_t, size_t>>& indices, const Words& names,
              bool to_device) {
  std::vector<FrameRef> frames;
  frames.reserve(indices.size());
  for (const auto& [sequence, frame] : indices) frames.push_back({sequence, frame});
  std::vector<Stream> streams;
  for (const std::string& name : names) {
    const auto stream = from_name<Stream>(name);
    if (!stream) throw InputError("there is no stream {:?}; there are {}", name, fmt::join(names_of<Stream>(), ", "));
    streams.push_back(*stream);
  }
  return to_python(without_gil([&] {
    MemoryImporter* importer = to_device ? cuda::get_memory_importer() : nullptr;
    return importer != nullptr ? source.read_to_device(frames, streams, *importer) : source.read(frames, streams);
  }));
}

/// The rest as JSON, and then the labels.
nb::tuple describe(SampleSource& source, size_t index) {
  const auto sequence = without_gil([&] { return source.get_sequence_info(index); });
  Json about = {{"id", sequence->id},
                {"eye_id", sequence->eye_id},
                {"fps", sequence->fps},
                {"abstract", sequence->abstract},
                {"oct_um_per_row", sequence->oct_um_per_row},
                {"details", sequence->details},
                {"narration", Json::array()},
                {"keysteps", Json::array()}};
  for (const auto& [stream, shape] : sequence->streams) about["streams"].push_back(name_of(stream));
  for (const auto& [start_s, end_s, text] : sequence->narration)
    about["narration"].push_back({{"start_s", start_s}, {"end_s", end_s}, {"text", text}});
  for (const auto& [start_s, end_s, phase, text] : sequence->keysteps)
    about["keysteps"].push_back({{"start_s", start_s}, {"end_s", end_s}, {"phase", phase}, {"text", text}});
  return nb::make_tuple(about.dump(), to_python(sequence->labels));
}

nb::tuple step(Teleoperation& operation, std::array<float, 3> tip_mm, float jaw_closure) {
  const auto seen = without_gil([&] { return operation.step(tip_mm, jaw_closure); });
  return nb::make_tuple(to_python(seen.frame), to_python(seen.labels), seen.events);
}

void define(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<Failure> failure(module, "Failure", PyExc_RuntimeError);
  Simulator::disable_device_log();
  module.attr("version") = std::string(version());
  module.def("set_threads", set_thread_budget);
  module.def("load_scene", [](const std::string& name, const Words& sets) {
    Config scene = load_scene({name, sets});
    make_paths_absolute(scene_table(), scene);
    if (!scene.contains("output.streams")) scene = remove_mask_streams(scene);
    return Json(scene).dump();
  });
  nb::class_<SampleSource>(module, "Source")
      .def("size", &SampleSource::size)
      .def("about", [](const SampleSource& source) { return source.get_metadata().dump(); })
      .def("describe", describe)
      .def("read", read);
  nb::class_<Dataset, SampleSource>(module, "Stored")
      .def(nb::init<fs::path>(), Released())
      .def("frames", &Dataset::frames);
  nb::class_<Simulator, SampleSource>(module, "Live")
      .def(
          "__init__",
          [](Simulator* place, const std::string& scene, uint64_t seed, size_t sequences) {
            new (place)
                Simulator(Json::parse(scene).get<Config>(), seed, sequences, Simulator::DeviceInitMode::when_needed);
          },
          Released())
      .def("frames", &Simulator::frames)
      .def("reserve_episodes", &Simulator::reserve_episodes);
  nb::class_<Teleoperation>(module, "Steered")
      .def(
          "__init__",
          [](Teleoperation* place, const std::string& scene, uint64_t seed, size_t sequence) {
            new (place) Teleoperation(Json::parse(scene).get<Config>(), seed, sequence);
          },
          Released())
      .def("step", step);
}

}  // namespace
}  // namespace vitreo

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the macro joins names with underscores
NB_MODULE(_sources, module) {
  vitreo::define(module);
}  // NOLINT(performance-unnecessary-value-param): nanobind's macro
