#include "data/warp.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace vitreo {

void warp_and_blur(const uint8_t* input, ImageShape shape, const std::array<float, 6>& input_from_output,
                   BorderMode border, float blur_sigma_px, uint8_t* output) {
  const cv::_InputArray input_bytes(input, static_cast<int>(shape.bytes()));
  cv::Mat image(shape.height, shape.width, CV_8UC(shape.channels), output);
  const bool is_integral =
      std::ranges::all_of(input_from_output, [](float entry) { return entry == std::round(entry); });
  cv::warpAffine(input_bytes.getMat().reshape(shape.channels, shape.height), image,
                 cv::Matx23f(input_from_output.data()), image.size(),
                 (is_integral ? cv::INTER_NEAREST : cv::INTER_LINEAR) | cv::WARP_INVERSE_MAP,
                 border == BorderMode::reflection ? cv::BORDER_REFLECT : cv::BORDER_CONSTANT);
  if (blur_sigma_px > 0) cv::GaussianBlur(image, image, {}, blur_sigma_px);
}

}  // namespace vitreo
