#pragma once

#include <glm/ext/vector_int3_sized.hpp>
#include <glm/ext/vector_uint3_sized.hpp>
#include <glm/ext/vector_uint4_sized.hpp>
#include <optional>

#include "sim/surgery/simulation_model.h"

namespace vitreo {

VITREO_ENUM(Action, idle, insert_trocar, attach_infusion, enter, hover, vitrectomy, stain, wash, inspect, scrape,
            approach, grasp, pull, release, remove, trim, indent, laser, exchange, advance, inject, withdraw)
VITREO_ENUM(Viewing, outside, wide, contact)
VITREO_ENUM(Membrane, erm, ilm)
VITREO_ENUM(EventKind, grasp, miss, tear, release, removal, retinal_touch, bleed, puncture)

/// What a controller asks for during one tick. The action also works the instrument: `stain` lets dye flow, and so on.
struct Command {
  std::optional<Phase> phase;
  Action action = Action::idle;
  std::optional<Instrument> instrument;
  vec3 tip_mm{0};
  float roll_rad = 0;
  float jaw_closure = 0;

  Viewing viewing = Viewing::contact;
  vec2 attention_mm{0};  ///< Where in the chart the microscope looks.
  float zoom_out = 1;
  float scan_angle_rad = 0;  ///< Heading of the scans while no instrument leads them.
  int ports_made = kPorts;
  float infusion_attached = 1;  ///< 0 to 1 as the line comes in.

  bool works_inside() const { return instrument && viewing != Viewing::outside; }
};

struct Event {
  double time_s;
  EventKind kind;
  std::optional<Membrane> membrane;
};

/// The slow responses of the microscope, the light and the OCT's tracker.
struct Following {
  vec2 looks_at_mm{0};
  vec2 lit_at_mm{0};
  float zoom_out = 1;
  float focus_mm = 0;        ///< From the pupil.
  float exposed_for_mm = 0;  ///< The distance of the light for which the exposure is right.
  vec3 scan_centre_mm{0};
  float scan_range_mm = 0;  ///< From the pupil to where the window expects the retina.
};

/// A billow of dye.
struct Puff {
  vec3 centre_mm;
  vec3 velocity_mm_s;
  float radius_mm;
  float amount;
};

struct Fluids {
  std::vector<Puff> puffs;
  float vitreous = 1;  ///< Share of the gel that is left.
  float air = 0;       ///< Share of the exchange that is done.
};

/// A bleed or a laser burn.
struct Mark {
  vec2 chart_mm;
  float radius_mm;
  float since_s;  ///< On the operation's clock.
  bool is_burn;
};

/// For each particle of the sheets: whether the ERM (x) and the ILM (y) are attached, and the stain on top (z).
using SheetMap = std::array<glm::u8vec4, size_t{kSheetSide} * kSheetSide>;

/// The parts of the membranes that have come off the retina.
struct Flap {
  struct Vertex {
    glm::i16vec3 position_um;
    uint8_t stain;
    Membrane membrane;

    vec3 position_mm() const { return vec3(position_um) / 1000.0F; }
  };

  std::vector<Vertex> vertices;
  std::shared_ptr<const std::vector<glm::u16vec3>> triangles;
};

/// The operation at one instant. Every image and label is a function of this and the SimulationModel alone.
struct Snapshot {
  float clock_s = 0;  ///< Unlike the video's time, it includes what was cut out.
  bool after_cut = false;
  Command command;
  vec3 tip_velocity_mm_s{0};
  Following following;

  Deformation deformation{};
  bool in_contact = false;
  bool punctured = false;
  std::optional<Membrane> held;
  float traction_mn = 0;
  std::array<float, 2> peeled_share{};  ///< Of the central part of each Membrane.
  Fluids fluids;
  std::vector<Mark> marks;
  std::shared_ptr<const SheetMap> sheet_map;
  Flap flap;
};

}  // namespace vitreo
