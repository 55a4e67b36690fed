#include "sim/surgery/labels.h"

#include <glm/gtc/quaternion.hpp>

#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

/// Collects columns in the order in which the first row names them. Every row names the same ones.
class Rows {
 public:
  void start_row() { next_ = 0; }

  void text(std::string_view name, std::string value) { column(name, "", 0).texts.push_back(std::move(value)); }
  void number(std::string_view name, std::optional<double> value, int decimals, std::string_view suffix = "") {
    column(name, suffix, decimals).numbers.push_back(value.value_or(kMissing));
  }

  void pixel(std::string_view name, std::optional<vec2> value) { parts(name, value, {"_x_px", "_y_px"}, 2); }
  void point(std::string_view name, std::optional<vec3> value) { parts(name, value, {"_x_mm", "_y_mm", "_z_mm"}, 4); }
  void rotation(std::string_view name, std::optional<mat3> value) {
    const glm::quat q = glm::quat_cast(value.value_or(mat3(1)));
    parts(name, value ? std::optional(vec4(q.w, q.x, q.y, q.z)) : std::nullopt, {"_qw", "_qx", "_qy", "_qz"}, 6);
  }

  LabelTable table() {
    LabelTable table;
    for (Column& column : columns_) {
      if (column.texts.empty()) {
        table.add(column.name, std::move(column.numbers), column.decimals);
      } else {
        table.add(column.name, column.texts);
      }
    }
    return table;
  }

 private:
  struct Column {
    std::string name;
    int decimals;
    std::vector<double> numbers;
    std::vector<std::string> texts;
  };

  Column& column(std::string_view name, std::string_view suffix, int decimals) {
    if (next_ == columns_.size()) columns_.push_back({std::string(name).append(suffix), decimals, {}, {}});
    return columns_[next_++];
  }

  template <class Vector>
  void parts(std::string_view name, std::optional<Vector> value, std::initializer_list<std::string_view> suffixes,
             int decimals) {
    int part = 0;
    for (const std::string_view suffix : suffixes) number(name, value ? (*value)[part++] : kMissing, decimals, suffix);
  }

  std::vector<Column> columns_;
  size_t next_ = 0;
};

template <class Value>
std::optional<Value> only_if(bool condition, Value value) {
  return condition ? std::optional(value) : std::nullopt;
}

/// Where the tip is along the OCT beam, and so in the scan.
struct Sounding {
  std::optional<double> distance_um, membrane_distance_um, tip_column, tip_row, surface_row;
};

Sounding sound(const SimulationModel& model, const Snapshot& snapshot, const ScanPlane& scan) {
  if (!snapshot.command.works_inside()) return {};
  const EyeShape& shape = model.eye.shape;
  const vec3 tip_mm = snapshot.command.tip_mm;
  const float distance_mm = surface_distance_mm(shape, snapshot.deformation, tip_mm, scan.beam, false);
  Sounding sounding{.distance_um = 1000 * distance_mm};

  const vec2 below_mm = model.eye.chart_of(tip_mm + distance_mm * scan.beam);
  if (membrane_cover(shape, below_mm) > 0 && snapshot.sheet_map->at(Sheet::particle_at(below_mm)).x > 0) {
    sounding.membrane_distance_um = 1000 * surface_distance_mm(shape, snapshot.deformation, tip_mm, scan.beam, true);
  }

  const Size size = model.scene.oct.size;
  const auto within = [](float value, int count) {
    return value >= -0.5F && value <= static_cast<float>(count) - 0.5F;
  };
  const float column = scan_column(scan, tip_mm);
  if (!within(column, size.width)) return sounding;
  const float depth_mm = dot(tip_mm - scan.origin_mm, scan.beam);
  const float tip_row = scan_row(scan, scan_lateral_mm(scan, column), depth_mm, depth_mm + distance_mm);
  const float surface_row =
      scan_row(scan, scan_lateral_mm(scan, column), depth_mm + distance_mm, depth_mm + distance_mm);
  sounding.tip_column = only_if(within(tip_row, size.height), column);
  sounding.tip_row = only_if(within(tip_row, size.height), tip_row);
  sounding.surface_row = only_if(within(surface_row, size.height), surface_row);
  return sounding;
}

vec3 shadow_of_tip_mm(const SimulationModel& model, const Snapshot& snapshot) {
  const vec3 tip_mm = snapshot.command.tip_mm;
  const vec3 ray = normalize(tip_mm - lamp(model, snapshot).position_mm);
  return tip_mm + ray * surface_distance_mm(model.eye.shape, snapshot.deformation, tip_mm, ray, false);
}

void add_camera(Rows& rows, std::string_view name, const Eye& eye, const Lens& lens) {
  rows.point(name, from_fovea_mm(eye, lens.centre_mm));
  rows.rotation(name, glm::transpose(lens.camera_from_eye));
}

/// The affine map from a volume's (column, slice) to the microscope's pixels, fitted on the retina at its middle.
void add_volume_transform(Rows& rows, const SimulationModel& model, const Snapshot& snapshot, const Lens& lens) {
  const auto scans = scan_planes(model, snapshot);
  const OctSettings& oct = model.scene.oct;
  const auto pixel = [&](float along_mm, float across_mm) {
    const vec3 origin_mm = scans[0].origin_mm + along_mm * scans[0].lateral + across_mm * scans[1].lateral;
    return pixel_of(lens, origin_mm + scans[0].beam * surface_distance_mm(model.eye.shape, snapshot.deformation,
                                                                          origin_mm, scans[0].beam, false));
  };
  const float step_mm = oct.width_mm / 3;
  const vec2 per_column = (pixel(step_mm, 0) - pixel(-step_mm, 0)) * 1.5F / static_cast<float>(oct.size.width);
  const vec2 per_slice = (pixel(0, step_mm) - pixel(0, -step_mm)) * 1.5F / static_cast<float>(oct.volume_slices);
  const vec2 first =
      pixel(0, 0) - scans[0].middle_column * per_column - 0.5F * static_cast<float>(oct.volume_slices - 1) * per_slice;
  const bool inside = snapshot.command.viewing != Viewing::outside;
  for (int axis = 0; axis < 2; ++axis) {
    const std::string_view name = axis == 0 ? "volume_x" : "volume_y";
    rows.number(name, only_if(inside, per_column[axis]), 5, "_per_column");
    rows.number(name, only_if(inside, per_slice[axis]), 5, "_per_slice");
    rows.number(name, only_if(inside, first[axis]), 2, "_px");
  }
}

void add_row(Rows& rows, const SimulationModel& model, const Snapshot& snapshot, size_t frame) {
  const Command& command = snapshot.command;
  const Eye& eye = model.eye;
  const Viewpoint view = viewpoint(model, snapshot);
  const ScanPlane scan = scan_planes(model, snapshot)[0];
  const Sounding sounding = sound(model, snapshot, scan);
  const std::vector<PosedTool> tools = posed_tools(model, snapshot);
  const bool inside = command.viewing != Viewing::outside;
  const bool working = command.works_inside();
  const bool forceps = working && command.instrument == Instrument::forceps;
  const bool light_pipe = !tools.empty() && tools.back().tool().kind == Instrument::light_pipe;
  const auto seen = [&](vec3 point_mm) { return view.sees(point_mm, model.scene.microscope.size); };

  rows.start_row();
  rows.number("frame", frame, 0);
  rows.number("time_s", static_cast<double>(frame) / model.scene.procedure.fps, 6);
  rows.number("cut", snapshot.after_cut, 0);
  rows.text("phase", command.phase ? name_of(*command.phase) : "");
  rows.text("action", command.action == Action::idle ? "" : name_of(command.action));
  rows.text("instrument", working && command.instrument ? name_of(*command.instrument) : "");
  rows.number("distance_um", sounding.distance_um, 1);
  rows.number("membrane_distance_um", sounding.membrane_distance_um, 1);
  rows.number("distance", scaled_distance(std::round(10 * sounding.distance_um.value_or(kMissing)) / 10), 5);
  rows.number("jaw_closure", only_if(forceps, command.jaw_closure), 4);
  rows.pixel("tip", working ? seen(command.tip_mm) : std::nullopt);
  rows.pixel("jaw_a", forceps ? seen(tools[0].jaw_tip_mm(1)) : std::nullopt);
  rows.pixel("jaw_b", forceps ? seen(tools[0].jaw_tip_mm(-1)) : std::nullopt);
  rows.pixel("shadow", working ? seen(shadow_of_tip_mm(model, snapshot)) : std::nullopt);
  rows.number("oct_tip_column", sounding.tip_column, 3);
  rows.number("oct_tip_row", sounding.tip_row, 3);
  rows.number("oct_surface_row", sounding.surface_row, 3);
  rows.number("oct_loss_db", only_if(inside, oct_loss_db(model, snapshot)), 1);

  rows.number("contact", only_if(working, snapshot.in_contact), 0);
  rows.number("membrane_held", only_if(forceps, snapshot.held.has_value()), 0);
  rows.number("traction_mn", only_if(forceps, snapshot.traction_mn), 3);
  rows.number("erm_peeled_share", snapshot.peeled_share[0], 4);
  rows.number("ilm_peeled_share", snapshot.peeled_share[1], 4);
  rows.number("air", snapshot.fluids.air >= 1, 0);
  rows.point("tip", only_if(working, from_fovea_mm(eye, command.tip_mm)));
  rows.rotation("tool", working ? std::optional(tools[0].eye_from_tool()) : std::nullopt);
  rows.point("light", only_if(inside, from_fovea_mm(eye, lamp(model, snapshot).position_mm)));
  rows.pixel("light", light_pipe ? seen(tools.back().tip_mm()) : std::nullopt);

  rows.text("view", name_of(command.viewing));
  add_camera(rows, "camera", eye, view.lens);
  rows.number("camera_focal_px", view.lens.focal_px, 3);
  rows.number("camera_xi", view.lens.xi, 5);
  rows.pixel("camera_principal", view.lens.principal_px);
  rows.number("camera_aperture_px", only_if(inside, view.aperture_px), 2);
  rows.point("scan", only_if(inside, from_fovea_mm(eye, scan.origin_mm)));
  rows.rotation("scan", only_if(inside, mat3(scan.lateral, cross(scan.beam, scan.lateral), scan.beam)));

  const auto stored = [&](Stream stream) { return std::ranges::contains(model.scene.output.streams, stream); };
  if (stored(Stream::microscope_right))
    add_camera(rows, "right_camera", eye, viewpoint(model, snapshot, Side::right).lens);
  if (stored(Stream::oct_volume)) add_volume_transform(rows, model, snapshot, view.lens);
}

}  // namespace

LabelTable label_frames(const SimulationModel& model, const std::vector<Snapshot>& frames, size_t first_frame) {
  Rows rows;
  for (size_t frame = 0; frame < frames.size(); ++frame) add_row(rows, model, frames[frame], first_frame + frame);
  return rows.table();
}

}  // namespace vitreo
