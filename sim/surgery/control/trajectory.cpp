#include "core/error.h"
#include "data/csv.h"
#include "sim/surgery/control/controllers.h"

namespace vitreo {

Trajectory::Trajectory(const std::string& path) {
  const std::vector<std::string> names = {"time_s", "tip_x_mm", "tip_y_mm", "tip_z_mm", "jaw_closure"};
  const CsvFile file(path, names);
  for (size_t row = 0; row < file.rows(); ++row) {
    std::array<double, 5> values{};
    for (size_t i = 0; i < names.size(); ++i) {
      values.at(i) = file.number(row, file.required_column(names[i]));
      if (std::isnan(values.at(i))) throw InputError("{}: {} is empty", file.place(row), names[i]);
    }
    const auto [time_s, x, y, z, closure] = values;
    if (!points_.empty() && time_s <= points_.back().time_s)
      throw InputError("{}: time_s does not increase", file.place(row));
    points_.push_back({time_s, {vec3(x, y, z), static_cast<float>(closure)}, file.place(row)});
  }
  if (points_.size() < 2) throw InputError("{}: a trajectory needs at least two rows", path);
  const double start_s = points_.front().time_s;
  for (Point& point : points_) point.time_s -= start_s;
}

void Trajectory::replay(Recording& recording) const {
  const SimulationModel& model = recording.model();
  for (const Point& point : points_) check_waypoint(model, point.wanted, point.place);
  for (const auto& [action, seconds] : preparation(model)) recording.cut(action, seconds);
  for (size_t next = 1; !recording.is_full();) {
    const double time_s = recording.state().time_s();
    while (next + 1 < points_.size() && points_[next].time_s <= time_s) ++next;
    const Point& from = points_[next - 1];
    const Point& to = points_[next];
    const float t = saturate(static_cast<float>((time_s - from.time_s) / (to.time_s - from.time_s)));
    recording.step(steer(model, recording.state().snapshot, from.wanted, to.wanted, t));
  }
}

}  // namespace vitreo
