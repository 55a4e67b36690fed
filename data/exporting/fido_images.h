#pragma once

#include <opencv2/core.hpp>

#include "data/sequence.h"

// Vitreo's images and masks in the conventions of the FIDO challenge.
namespace vitreo::fido {

/// The rows that `row_count` rows of `um_per_row` have at the challenge's spacing. An unknown spacing keeps them.
int get_resampled_row_count(int row_count, double um_per_row);

/// Resamples a B-scan or its mask to the challenge's spacing. Along the instrument it is also mirrored, since the
/// challenge takes the instrument's leftmost pixel for its tip.
cv::Mat convert_scan(const cv::Mat& scan, Stream stream, double um_per_row);

/// Translates masks that have the ids of a dataset's `mask_classes`.
class MaskConverter {
 public:
  explicit MaskConverter(const Json& mask_classes);

  /// A B-scan's mask with the challenge's class ids. The ILM is a line along the top of the retina.
  cv::Mat convert_scan_mask(const cv::Mat& mask) const;

  /// A mask of 0 and 255 for each class, by file stem. A class that the challenge lacks is left out if it is empty.
  std::map<std::string, cv::Mat> split_microscope_mask(const cv::Mat& mask) const;

  /// The ids that `convert_scan_mask` gives, by the challenge's names.
  static Json get_scan_classes();

 private:
  // Lookup tables from Vitreo's ids.
  cv::Mat1b scan_ids_ = cv::Mat1b::zeros(1, 256);
  cv::Mat1b is_retina_ = cv::Mat1b::zeros(1, 256);
  std::map<std::string, cv::Mat1b> microscope_tables_;
};

}  // namespace vitreo::fido
