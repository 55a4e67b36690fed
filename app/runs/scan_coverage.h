#pragma once

#include <expected>
#include <set>

#include "trainer/trainer.h"

namespace vitreo {

/// The size and spacing of a video's B-scans.
struct ScanGeometry {
  std::map<Stream, ImageShape> streams;  ///< It may hold other streams too.
  double um_per_row = kMissing;
  double um_per_column = kMissing;

  bool has_any_scan() const { return streams.contains(Stream::oct_along) || streams.contains(Stream::oct_across); }
};

ScanGeometry get_scan_geometry(const Sequence& sequence);

/// The B-scans that a model was trained on.
struct ScanCoverage {
  /// Ignores a geometry without both scans and their row spacing.
  void add(const ScanGeometry& geometry);

  /// The region of such scans that has a trained depth and width, or the reason why the model cannot use them.
  std::expected<ScanWindow, std::string> find_window(const ScanGeometry& geometry) const;

  std::set<std::array<int, 2>> sizes;  ///< As [columns, rows].
  std::vector<double> depth_range_mm;  ///< [min, max], or empty if not known.
  std::vector<double> width_range_mm;
  bool accepts_any_size = false;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(ScanCoverage, sizes, depth_range_mm, width_range_mm, accepts_any_size)
};

}  // namespace vitreo
