#include "data/image.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/error.h"

namespace vitreo {
namespace {

cv::Mat wrap(const uint8_t* pixels, ImageShape shape) {
  const int type = CV_MAKETYPE(shape.bytes_per_channel == 2 ? CV_16U : CV_8U, shape.channels);
  return {shape.height, shape.width, type, const_cast<uint8_t*>(pixels)};
}

}  // namespace

std::string encode_image(std::span<const uint8_t> pixels, ImageShape shape, ImageFormat format, int jpeg_quality) {
  check_invariant(pixels.size() == shape.bytes(), "the pixels fill the shape");
  cv::Mat image;
  if (shape.channels == 3) {
    cv::cvtColor(wrap(pixels.data(), shape), image, cv::COLOR_RGB2BGR);
  } else {
    image = wrap(pixels.data(), shape);
  }
  const auto options = format == ImageFormat::jpg
                           ? std::vector{static_cast<int>(cv::IMWRITE_JPEG_QUALITY), jpeg_quality}
                           : std::vector<int>{};
  std::vector<uint8_t> bytes;
  check_invariant(cv::imencode('.' + name_of(format), image, bytes, options), "the image can be encoded");
  return {bytes.begin(), bytes.end()};
}

bool decode_image(std::string_view bytes, ImageShape shape, std::span<uint8_t> pixels) {
  check_invariant(pixels.size() == shape.bytes(), "the pixels fill the shape");
  if (bytes.empty()) return false;
  cv::Mat image = wrap(pixels.data(), shape);
  const cv::Mat file(1, static_cast<int>(bytes.size()), CV_8U, const_cast<char*>(bytes.data()));
  const int flags = shape.channels == 3 ? cv::IMREAD_COLOR_RGB : cv::IMREAD_ANYDEPTH;
  // OpenCV decodes in place only when the file has this very shape; otherwise it allocates.
  return cv::imdecode(file, flags, &image).data == pixels.data();
}

}  // namespace vitreo
