// vitreo._models: trained runs. vitreo/_models.pyi has its types, and vitreo._sources its exceptions.
#include "app/runs/trained_model.h"
#include "python/bindings/convert.h"
#include "trainer/torch_state.h"

namespace vitreo {
namespace {

using Pictures = nb::ndarray<const uint8_t, nb::shape<-1, -1, -1, 3>, nb::c_contig, nb::device::cpu>;

void load_model(TrainedModel* address, const fs::path& run, const std::vector<std::string>& sets) {
  const TorchStateGuard guard;
  new (address) TrainedModel(run, sets);
}

nb::dict predict_videos(const TrainedModel& model, const fs::path& input, bool online) {
  const TorchStateGuard guard(model.run().recipe);
  nb::dict tables;
  for (const auto& [name, table] : without_gil([&] { return model.predict(input, online); }))
    tables[name.c_str()] = to_python(table);
  return tables;
}

nb::dict predict_frames(const TrainedModel& model, const Pictures& pictures, double fps, bool online) {
  const TorchStateGuard guard(model.run().recipe);
  const ImageShape shape{static_cast<int>(pictures.shape(2)), static_cast<int>(pictures.shape(1)), 3};
  return to_python(without_gil([&] { return model.predict({pictures.data(), pictures.size()}, shape, fps, online); }));
}

void define(nb::module_& module) {
  nb::class_<TrainedModel>(module, "Model")
      .def("__init__", load_model, nb::call_guard<nb::gil_scoped_release>())
      .def("phases", [](const TrainedModel& model) { return model.run().phases; })
      .def("predict_videos", predict_videos)
      .def("predict_frames", predict_frames);
}

}  // namespace
}  // namespace vitreo

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the macro joins names with underscores
NB_MODULE(_models, module) { vitreo::define(module); }  // NOLINT(performance-unnecessary-value-param): nanobind's macro
