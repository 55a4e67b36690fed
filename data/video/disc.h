#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace vitreo {

/// The microscope's lit field. Lengths are shares of the picture's height, from its top left corner.
struct Disc {
  cv::Point2d centre;
  double radius = 0;
  double top = 0;  ///< With `bottom`, bounds the rows that are clear of captions which run into the disc.
  double bottom = 1;
};

/// How many pictures of a whole video a DiscFinder should be shown, and how large they need to be.
constexpr int kDiscSamples = 24;
constexpr int kDiscSamplePx = 336;

/// Finds the typical disc in equally large RGB pictures of one video. Those that are dark, or lit to the edges, have no
/// say.
class DiscFinder {
 public:
  void show(const cv::Mat& picture);

  size_t discs_seen() const { return radii_.size(); }
  std::optional<Disc> typical() const;

 private:
  std::vector<double> xs_, ys_, radii_;
  cv::Mat writing_;
};

}  // namespace vitreo
