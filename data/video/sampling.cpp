#include "data/video/sampling.h"

#include "core/error.h"

namespace vitreo {

Crop parse_crop(std::string_view text) {
  if (text == "none") return Crop::none;
  if (text == "disc") return Crop::disc;
  constexpr size_t kMaxDigits = 6;
  const auto fields = split(text, ",");
  Crop crop{Crop::Mode::rectangle};
  for (size_t i = 0; fields.size() == crop.rectangle_px.size() && i < fields.size(); ++i) {
    if (!is_whole_number(fields[i]) || fields[i].size() > kMaxDigits) break;
    crop.rectangle_px.at(i) = std::stoi(std::string(fields[i]));
  }
  if (crop.rectangle_px[2] == 0 || crop.rectangle_px[3] == 0)
    throw InputError("the crop must be none, disc or X,Y,WIDTH,HEIGHT in whole pixels, not {:?}", text);
  return crop;
}

std::string format_crop(const Crop& crop) {
  if (crop.mode == Crop::Mode::rectangle) return fmt::format("{}", fmt::join(crop.rectangle_px, ","));
  return crop == Crop::disc ? "disc" : "none";
}

void to_json(Json& json, const Sampling& sampling) {
  json = {{"fps", sampling.fps}, {"crop", format_crop(sampling.crop)}, {"short_side_px", sampling.short_side_px}};
}

void from_json(const Json& json, Sampling& sampling) {
  sampling = {json.at("fps"), parse_crop(json.at("crop").get<std::string>()), json.at("short_side_px")};
}

}  // namespace vitreo
