#pragma once

#include <string>
#include <vector>

#include "eval/metrics/latent.h"

// Inline SVG for the pages.
namespace vitreo {

/// Text that is safe in HTML, between tags or in a quoted attribute.

/// "#rrggbb" for a phase, by its place among `phases`.
std::string colour_of(const std::string& phase, const std::vector<std::string>& phases);

std::string timeline_svg(const std::vector<std::string>& labels, const std::vector<std::string>& phases);

struct Curve {
  std::string css_class;
  std::vector<double> values;  ///< NaN leaves a gap.
};

inline const std::vector<double> kShareTicks = {0, 0.5, 1};
inline const std::vector<double> kDistanceTicksUm = {0, 1000, 2000, 3000, 4000};

/// Values from 0 to the last of the `ticks`; larger ones sit on the top edge.
std::string curves_svg(const std::vector<Curve>& curves, const std::vector<double>& ticks, double duration_s);

/// Colour shows the phase, and shape the modality.
std::string map_svg(const std::vector<MapPoint>& points, const std::vector<std::string>& phases);

}  // namespace vitreo
