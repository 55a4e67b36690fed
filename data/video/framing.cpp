#include "data/video/framing.h"

#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "core/log.h"

namespace vitreo {
namespace {

constexpr size_t kFewestFramesBetweenLooks = 4;

double shrinkage(cv::Size2d size, int short_side_px) {
  return std::min(1.0, short_side_px / std::min(size.width, size.height));
}

cv::Size whole(cv::Size2d size) { return {std::max(cvRound(size.width), 1), std::max(cvRound(size.height), 1)}; }

}  // namespace

Framing::Framing(cv::Size2d size, const Sampling& sampling, const fs::path& footage, const Glimpse& glimpse)
    : original_(size),
      sampling_(sampling),
      scaled_(whole(size * shrinkage(size, sampling.short_side_px))),
      window_({}, scaled_) {
  if (sampling.crop.mode == Crop::Mode::rectangle) {
    const auto [x, y, width, height] = sampling.crop.rectangle_px;
    if (x + width > cvRound(size.width) || y + height > cvRound(size.height)) {
      throw InputError("{}: is {:.0f}x{:.0f}, so the crop {} does not fit; give another --crop", footage, size.width,
                       size.height, format_crop(sampling.crop));
    }
    crop_to_box(cv::Rect2d(x, y, width, height));
  }
  if (sampling.crop != Crop::disc || sampling.online) return;
  for (const cv::Mat& picture : glimpse(sample_size())) finder_.show(picture);
  if (finder_.discs_seen() == 0)
    log("{}: shows no lit disc on a dark ground, so the largest circle in its middle is kept", footage);
  crop_to_disc();
}

void Framing::follow(const std::function<cv::Mat(cv::Size)>& present) {
  if (sampling_.crop != Crop::disc || !sampling_.online || frames_to_next_look_-- > 0) return;
  finder_.show(present(sample_size()));
  crop_to_disc();
  frames_to_next_look_ = std::max(finder_.discs_seen(), kFewestFramesBetweenLooks);
}

cv::Size Framing::sample_size() const { return whole(original_ * shrinkage(original_, kDiscSamplePx)); }

double Framing::crop_to_box(const cv::Rect2d& box) {
  const double scale = shrinkage(box.size(), sampling_.short_side_px);
  scaled_ = whole(original_ * scale);
  const cv::Size size = whole(box.size() * scale);
  window_ = cv::Rect(cv::Point(std::min(cvRound(box.x * scale), scaled_.width - size.width),
                               std::min(cvRound(box.y * scale), scaled_.height - size.height)),
                     size) &
            cv::Rect({}, scaled_);
  return scale;
}

void Framing::crop_to_disc() {
  const cv::Size2d size = original_;
  const Disc disc =
      finder_.typical().value_or(Disc{{size.aspectRatio() / 2, 0.5}, std::min(size.aspectRatio(), 1.0) / 2});
  const cv::Point2d centre = disc.centre * size.height;
  const double radius = disc.radius * size.height;
  const double scale =
      crop_to_box(cv::Rect2d(centre.x - radius, centre.y - radius, 2 * radius, 2 * radius) & cv::Rect2d({}, size));

  cv::Mat mask = cv::Mat::zeros(scaled_, CV_8U);
  cv::circle(mask, centre * scale - cv::Point2d(0.5, 0.5), cvRound(radius * scale), 255, cv::FILLED);
  mask.rowRange(0, cvCeil(disc.top * mask.rows)) = 0;
  mask.rowRange(cvFloor(disc.bottom * mask.rows), mask.rows) = 0;
  kept_ = mask(window_);
}

cv::Mat Framing::cut(const cv::Mat& scaled) const {
  cv::Mat result;
  scaled(window_).copyTo(result, kept_);  // a new matrix starts black
  return result;
}

cv::Point2d Framing::place_of(cv::Point2d pixel) const {
  return {(pixel.x + 0.5) * scaled_.width / original_.width - 0.5 - window_.x,
          (pixel.y + 0.5) * scaled_.height / original_.height - 0.5 - window_.y};
}

}  // namespace vitreo
