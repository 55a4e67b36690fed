#include "data/video/stereo.h"

namespace vitreo {

StereoLayout parse_stereo_layout_in_name(const fs::path& path) {
  const std::string stem = lower(path.stem().string());
  const auto has_any = [words = split(stem, " ._-()[]")](std::string_view tags) {
    const auto candidates = split(tags, " ");
    return std::ranges::find_first_of(words, candidates) != words.end();
  };
  // Without "3D", these words may be a surgeon's initials.
  if (!has_any("3d")) return StereoLayout::automatic;
  if (has_any("sbs hsbs fsbs")) return StereoLayout::side_by_side;
  // "OU" is left out, since it also means both eyes of the patient.
  return has_any("tab htab ftab hou") ? StereoLayout::stacked : StereoLayout::automatic;
}

StereoLayout resolve_stereo_layout(StereoLayout layout, cv::Size2d packed_size) {
  // One view has an aspect ratio from 1:1 to 1.9:1, so two full views side by side have 2:1 or more, and two stacked
  // ones 0.95:1 or less.
  using enum StereoLayout;
  if (layout == side_by_side) return packed_size.aspectRatio() > 1.95 ? side_by_side_full : side_by_side_half;
  if (layout == stacked) return packed_size.aspectRatio() < 0.975 ? stacked_full : stacked_half;
  return layout == automatic ? none : layout;
}

cv::Size2d compute_view_size(StereoLayout layout, cv::Size2d packed_size) {
  return {packed_size.width / (layout == StereoLayout::side_by_side_full ? 2 : 1),
          packed_size.height / (layout == StereoLayout::stacked_full ? 2 : 1)};
}

cv::Rect locate_view(StereoLayout layout, cv::Size stored_size, bool is_second) {
  using enum StereoLayout;
  cv::Size size = stored_size;
  if (layout == side_by_side_half || layout == side_by_side_full) size.width = std::max(size.width / 2, 1);
  if (layout == stacked_half || layout == stacked_full) size.height = std::max(size.height / 2, 1);
  return {is_second ? cv::Point(stored_size - size) : cv::Point(), size};
}

}  // namespace vitreo
