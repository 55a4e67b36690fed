#include "eval/report/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "data/annotations/names.h"
#include "data/palette.h"
#include "eval/metrics/phase_tally.h"
#include "eval/report/page.h"

namespace vitreo {
namespace {

constexpr double kLeft = 42;
constexpr double kWidth = 470;
constexpr double kTop = 8;
constexpr double kHeight = 110;
constexpr size_t kMostPoints = 4000;

std::string path_of(const std::vector<double>& values, double top) {
  std::string path;
  const size_t step = values.size() / kMostPoints + 1;
  for (size_t i = 0; i < values.size(); i += step) {
    if (std::isnan(values[i])) continue;
    const bool starts = i == 0 || std::isnan(values[i - step]);
    path += fmt::format("{}{:.1f} {:.1f}{}", starts ? 'M' : 'L',
                        kLeft + kWidth * (static_cast<double>(i) + 0.5) / static_cast<double>(values.size()),
                        kTop + kHeight * (1 - std::clamp(values[i] / top, -0.05, 1.0)), starts ? "h0" : "");
  }
  return path;
}

}  // namespace

std::string colour_of(const std::string& phase, const std::vector<std::string>& phases) {
  const auto found = std::ranges::find(phases, compared_as(phase), compared_as);
  return fmt::format("#{:06x}", found == phases.end() ? 0xDDDDDD : phase_colour(found - phases.begin()));
}

std::string timeline_svg(const std::vector<std::string>& labels, const std::vector<std::string>& phases) {
  std::string svg =
      fmt::format(R"(<svg class="timeline" viewBox="0 0 {} 1" preserveAspectRatio="none">)", labels.size());
  for (const Segment& segment : segments_of(labels)) {
    svg += fmt::format(R"(<rect x="{}" width="{}" height="1" fill="{}"><title>{}</title></rect>)", segment.first,
                       segment.end - segment.first, colour_of(segment.label, phases), escape_html(segment.label));
  }
  return svg + "</svg>";
}

std::string curves_svg(const std::vector<Curve>& curves, const std::vector<double>& ticks, double duration_s) {
  const double top = ticks.back();
  std::string svg = fmt::format(R"(<svg class="curves" viewBox="0 0 {} {}">)", kLeft + kWidth + 4, kTop + kHeight + 20);
  for (const double tick : ticks) {
    const double y = kTop + kHeight * (1 - tick / top);
    svg += fmt::format(R"(<path class="rule" d="M{} {:.1f}h{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                       kLeft, y, kWidth, kLeft - 5, y + 4, tick);
  }
  svg += fmt::format(R"(<text x="{0}" y="{1}">0 s</text><text x="{2}" y="{1}" text-anchor="end">{3}</text>)", kLeft,
                     kTop + kHeight + 17, kLeft + kWidth, spell_duration(duration_s));
  for (const Curve& curve : curves)
    svg += fmt::format(R"(<path class="{}" d="{}"/>)", curve.css_class, path_of(curve.values, top));
  return svg + "</svg>";
}

std::string map_svg(const std::vector<MapPoint>& points, const std::vector<std::string>& phases) {
  constexpr std::array<float, 2> kSize = {520, 380};
  constexpr std::array kShapes = {R"svg(m0-8l8 8-8 8-8-8z" stroke="#1d2329" fill=")svg",
                                  R"svg(m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0" opacity=".7" fill=")svg",
                                  R"svg(m-3-3l6 6m0-6l-6 6" opacity=".7" stroke=")svg"};
  std::array<std::array<float, 2>, 2> ranges = {{{-1e-6, 1e-6}, {-1e-6, 1e-6}}};
  for (const MapPoint& point : points) {
    for (size_t axis = 0; axis < 2; ++axis)
      ranges.at(axis) = {std::min(ranges.at(axis)[0], point.place.at(axis)),
                         std::max(ranges.at(axis)[1], point.place.at(axis))};
  }
  std::string svg = fmt::format(R"(<svg class="map" viewBox="-12 -12 {} {}">)", kSize[0] + 24, kSize[1] + 24);
  for (const MapPoint& point : points) {
    const auto along = [&](size_t axis) {
      return kSize.at(axis) * (point.place.at(axis) - ranges.at(axis)[0]) / (ranges.at(axis)[1] - ranges.at(axis)[0]);
    };
    svg += fmt::format(R"(<path d="M{:.0f} {:.0f}{}{}"/>)", along(0), along(1),
                       kShapes.at(static_cast<size_t>(point.modality)), colour_of(point.phase, phases));
  }
  return svg + "</svg>";
}

}  // namespace vitreo
