#pragma once

#include "data/video/framing.h"
#include "data/video/stills.h"
#include "data/video/video_reader.h"

namespace vitreo {

/// What VideoReader is to a video, for numbered pictures of one size.
class StillReader {
 public:
  StillReader(Stills stills, const Sampling& sampling);

  ImageShape shape() const { return framing_.shape(); }
  const Framing& framing() const { return framing_; }
  double duration_s() const { return stills_.duration_s(); }
  double native_fps() const { return stills_.fps; }
  std::optional<VideoFrame> next();
  std::vector<std::string> list_conversions() const;

 private:
  struct ImageProperties {
    cv::Size size;
    double white_level;
  };

  /// Reads the first image, and every sampled one if its samples have more than 8 bits.
  ImageProperties measure_images() const;
  cv::Mat scaled(int64_t number, cv::Size size) const;
  std::vector<cv::Mat> glimpse(cv::Size size) const;

  Stills stills_;
  double fps_;
  std::vector<int64_t> numbers_;
  ImageProperties properties_;
  StereoLayout stereo_;
  size_t batch_size_;
  Framing framing_;
  std::vector<cv::Mat> batch_;
  size_t handed_out_ = 0;
};

}  // namespace vitreo
