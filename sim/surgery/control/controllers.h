#pragma once

#include "sim/surgery/control/recording.h"

#include "sim/surgery/control/steering.h"

// Each controller steps a recording until it is full.
namespace vitreo {

void perform_erm_peel(Recording& recording);
void perform_injection(Recording& recording);
void perform_survey(Recording& recording);

/// A user's own movements, read from CSV.
class Trajectory {
 public:
  explicit Trajectory(const std::string& path);

  double duration_s() const { return points_.back().time_s; }
  void replay(Recording& recording) const;

 private:
  struct Point {
    double time_s;
    Waypoint wanted;
    std::string place;
  };

  std::vector<Point> points_;
};

}  // namespace vitreo
