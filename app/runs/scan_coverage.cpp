#include "app/runs/scan_coverage.h"

#include <fmt/ranges.h>

namespace vitreo {
namespace {

/// Extents this far outside the trained range are stretched to the model's input like those within it.
constexpr double kExtentTolerance = 1.05;

/// Beyond this ratio to the trained extent, the spacing is surely in other units.
constexpr double kMaxExtentRatio = 20;

void extend_range(std::vector<double>& range, double value) {
  if (std::isnan(value)) return;
  range = range.empty() ? std::vector{value, value} : std::vector{std::min(range[0], value), std::max(range[1], value)};
}

/// The nearest trained extent over `extent_mm`; 1 if either is not known.
double compute_window_fraction(const std::vector<double>& range_mm, double extent_mm) {
  if (range_mm.empty() || std::isnan(extent_mm)) return 1;
  const double fraction = std::clamp(extent_mm, range_mm[0], range_mm[1]) / extent_mm;
  return std::max(fraction, 1 / fraction) <= kExtentTolerance ? 1 : fraction;
}

std::optional<std::string> find_missing_part(const ScanGeometry& geometry) {
  for (const Stream stream : {Stream::oct_along, Stream::oct_across}) {
    if (!geometry.streams.contains(stream))
      return fmt::format("the model takes two B-scans, but there is no {} stream", name_of(stream));
  }
  if (std::isnan(geometry.um_per_row)) return "their row spacing is not given (--oct-um-per-row)";
  return std::nullopt;
}

}  // namespace

ScanGeometry get_scan_geometry(const Sequence& sequence) {
  const Json um_per_column = sequence.details.value("oct_um_per_column", Json());
  return {sequence.streams, sequence.oct_um_per_row,
          um_per_column.is_number() ? um_per_column.get<double>() : kMissing};
}

void ScanCoverage::add(const ScanGeometry& geometry) {
  if (find_missing_part(geometry)) return;
  const ImageShape shape = geometry.streams.at(Stream::oct_along);
  sizes.insert({shape.width, shape.height});
  extend_range(depth_range_mm, geometry.um_per_row * shape.height / 1000);
  extend_range(width_range_mm, geometry.um_per_column * shape.width / 1000);
}

std::expected<ScanWindow, std::string> ScanCoverage::find_window(const ScanGeometry& geometry) const {
  constexpr const char* kRemedy = "train a run with this version to use B-scans of any size";
  if (const auto missing_part = find_missing_part(geometry)) return std::unexpected(*missing_part);
  const ImageShape shape = geometry.streams.at(Stream::oct_along);
  if (!accepts_any_size && !sizes.contains({shape.width, shape.height})) {
    return std::unexpected(fmt::format("their size is [{}, {}], but the run knows only {}; {}", shape.width,
                                       shape.height, fmt::join(sizes, ", "), kRemedy));
  }
  const double depth_mm = geometry.um_per_row * shape.height / 1000;
  const double depth_fraction = compute_window_fraction(depth_range_mm, depth_mm);
  const double width_fraction = compute_window_fraction(width_range_mm, geometry.um_per_column * shape.width / 1000);
  const double max_ratio = std::max({depth_fraction, 1 / depth_fraction, width_fraction, 1 / width_fraction});
  if (max_ratio > (accepts_any_size ? kMaxExtentRatio : 1)) {
    return std::unexpected(
        fmt::format("their depth or width differs from that of the run's own by a factor of {:.2f}; {}", max_ratio,
                    accepts_any_size ? "check that the spacing is in micrometres" : kRemedy));
  }
  return ScanWindow{depth_mm * depth_fraction, depth_fraction, width_fraction};
}

}  // namespace vitreo
