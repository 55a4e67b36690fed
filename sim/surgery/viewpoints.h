#pragma once

#include "shaders/shared/optics.h"
#include "sim/surgery/state.h"

// Where the microscope, the light, the scans and the instruments are. The sensors and the labels both ask here.
namespace vitreo {

/// Moves the microscope, the light and the OCT's tracker one tick after what they follow.
void follow(const SimulationModel& model, State& state);

struct Viewpoint {
  Lens lens;
  float aperture_px;  ///< Radius of the lit field, about the principal point.
  float focus_mm;

  /// The pixel of a point, if it lies in the picture and in the lit field.
  std::optional<vec2> sees(vec3 point_mm, Size size) const;
};

/// `eye` picks the half of the stereo pair; labels and masks belong to the left one.
Viewpoint viewpoint(const SimulationModel& model, const Snapshot& snapshot, Side eye = Side::left);

struct Lamp {
  vec3 position_mm;
  vec3 direction;
  float half_cone_rad;
  float throw_mm;  ///< To the retina, along its axis.
};

Lamp lamp(const SimulationModel& model, const Snapshot& snapshot);

/// Where the trocar blade enters for a port, and a point further up its shaft.
std::pair<vec3, vec3> trocar_track_mm(const SimulationModel& model, int port);

/// The working instrument, if any, and then the light pipe, if any.
std::vector<PosedTool> posed_tools(const SimulationModel& model, const Snapshot& snapshot);

/// The scan along the instrument's heading, and the one across it.
std::array<ScanPlane, 2> scan_planes(const SimulationModel& model, const Snapshot& snapshot);

/// What the lens, air and the odd fade take from the OCT's signal.
float oct_loss_db(const SimulationModel& model, const Snapshot& snapshot);

/// Turns the eye frame into that of a camera which looks `forward`, with its x axis as near to `right` as can be.
mat3 camera_towards(vec3 forward, vec2 right);

}  // namespace vitreo
