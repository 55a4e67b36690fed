#pragma once

#include "sim/anatomy/eye.h"
#include "sim/surgery/instruments/tool.h"

namespace vitreo {

/// The three ways into the eye, in the order in which they are made.
enum class Port : uint8_t { infusion, light, work };
constexpr int kPorts = 3;

/// All that stays fixed during one operation.
struct SimulationModel {
  SimulationModel(Scene drawn, Key sequence);

  const Tool& tool(Instrument kind) const { return tools.at(static_cast<size_t>(kind)); }
  vec3 trocar_mm(Port port) const { return trocars_mm.at(static_cast<size_t>(port)); }

  /// For `wander` and `noise`: one seed for each thing that varies smoothly during the operation.
  uint seed(std::string_view what) const { return key.child(what).bits32(); }

  Scene scene;
  Key key;
  Eye eye;
  std::vector<Tool> tools;
  std::array<vec3, kPorts> trocars_mm{};
};

}  // namespace vitreo
