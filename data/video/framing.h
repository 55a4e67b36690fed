#pragma once

#include <functional>
#include <opencv2/core.hpp>

#include "data/sequence.h"
#include "data/video/disc.h"
#include "data/video/sampling.h"

namespace vitreo {

/// The scale and crop that a Sampling asks for, worked out for pictures of one size.
class Framing {
 public:
  /// Gives upright RGB pictures of the size asked for, from all over the footage.
  using Glimpse = std::function<std::vector<cv::Mat>(cv::Size)>;

  /// `glimpse` is called only to find the disc. `footage` names the pictures in messages.
  Framing(cv::Size2d size, const Sampling& sampling, const fs::path& footage, const Glimpse& glimpse);

  /// Call it before each frame is cut. An online crop then follows the disc as it has been so far, and may change its
  /// size. `present` gives that frame as `glimpse` would.
  void follow(const std::function<cv::Mat(cv::Size)>& present);

  /// The size to which the whole picture must be scaled before `cut`.
  cv::Size scaled_size() const { return scaled_; }
  ImageShape shape() const { return {window_.width, window_.height, 3}; }

  /// The result is continuous in memory.
  cv::Mat cut(const cv::Mat& scaled) const;

  /// Where a pixel of the original lies in the result; pixel centres are whole numbers.
  cv::Point2d place_of(cv::Point2d pixel) const;

 private:
  cv::Size sample_size() const;
  void crop_to_disc();

  /// Sets the scaled size and the window for `box`, which is in the original's pixels, and returns the scale.
  double crop_to_box(const cv::Rect2d& box);

  cv::Size2d original_;
  Sampling sampling_;
  DiscFinder finder_;
  size_t frames_to_next_look_ = 0;
  cv::Size scaled_;
  cv::Rect window_;
  cv::Mat kept_;
};

}  // namespace vitreo
