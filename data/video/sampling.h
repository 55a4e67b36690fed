#pragma once

#include <array>

#include "core/enum.h"
#include "core/json.h"

namespace vitreo {

/// The part of each frame that is kept.
struct Crop {
  enum class Mode : uint8_t { none, disc, rectangle };
  static const Crop none;
  static const Crop disc;

  Mode mode = Mode::none;
  std::array<int, 4> rectangle_px{};  ///< X, Y, width and height, in the frame as a player shows it.

  bool operator==(const Crop&) const = default;
};

inline constexpr Crop Crop::none{};
inline constexpr Crop Crop::disc{Crop::Mode::disc};

/// Parses "none", "disc" or "X,Y,WIDTH,HEIGHT". Anything else is an InputError.
Crop parse_crop(std::string_view text);
std::string format_crop(const Crop& crop);

/// How the two views of a 3D recording share a frame. `automatic` follows the file's tags. Without `_half` or `_full`,
/// the frame's aspect ratio decides whether the views are squeezed.
VITREO_ENUM(StereoLayout, automatic, none, side_by_side, side_by_side_half, side_by_side_full, stacked, stacked_half,
            stacked_full, rows)

/// How a video becomes frames. A dataset records it, so that a new video can be treated as the training videos were.
struct Sampling {
  double fps = 5;
  Crop crop = Crop::none;
  int short_side_px = 336;  ///< After the crop. Smaller pictures are not enlarged.
  bool online = false;      ///< Later frames have no say in a frame's crop, which may then change. Not recorded.
  StereoLayout stereo = StereoLayout::automatic;  ///< Not recorded, since it describes one recording.

  bool operator==(const Sampling&) const = default;
};

/// With these, `Json(sampling)` and `json.get<Sampling>()` work.
void to_json(Json& json, const Sampling& sampling);
void from_json(const Json& json, Sampling& sampling);

}  // namespace vitreo
