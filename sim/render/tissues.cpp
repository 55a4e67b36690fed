#include "sim/render/tissues.h"

#include "core/error.h"
#include "shaders/shared/mask_classes.h"
#include "shaders/shared/retina.h"
#include "sim/surgery/instruments/tool.h"

namespace vitreo {

const Tissues& tissues() {
  static const Tissues table = [] {
    const Json file = yaml_asset("tissues.yaml");
    const auto read = [](const std::string& name, const Json& rows) {
      const auto number = [&](const char* key) {
        return static_cast<float>(parse_number(rows.at(name).value(key, "0")).value_or(std::nan("")));
      };
      return Tissue{name, number("backscatter_db"), number("attenuation_per_mm")};
    };
    Tissues all{{},
                read("membrane", file),
                read("inner_surface", file),
                read("limiting_membrane", file),
                read("hyaloid", file),
                read("vitreous", file),
                read("blood", file),
                read("metal", file)};
    for (const auto& [name, row] : file["layers"].items()) all.layers.push_back(read(name, file["layers"]));
    check_invariant(all.layers.size() == kLayers, "tissues.yaml lists every layer");
    return all;
  }();
  return table;
}

Json mask_classes() {
  check_invariant(kClassFirstTool + names_of<Instrument>().size() <= kClassMembrane,
                  "every instrument has a class of its own");
  Json classes = {{"background", kClassBackground}};
  for (size_t i = 0; i < names_of<Instrument>().size(); ++i) classes[names_of<Instrument>()[i]] = kClassFirstTool + i;
  classes.update({{"membrane", kClassMembrane},
                  {"vessel", kClassVessel},
                  {"mirror_artifact", kClassMirror},
                  {"retina", kClassRetina},
                  {"optic_disc", kClassDisc},
                  {"outer_eye", kClassOuterEye},
                  {"cyst", kClassCyst},
                  {"hyaloid", kClassHyaloid}});
  for (size_t i = 0; i < tissues().layers.size(); ++i) classes[tissues().layers[i].name] = kClassFirstLayer + i;
  return classes;
}

}  // namespace vitreo
