#include "data/video/still_reader.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "data/video/bit_depth.h"
#include "data/video/decoder.h"
#include "data/video/disc.h"
#include "data/video/stereo.h"

namespace vitreo {
namespace {

constexpr size_t kBatchFrames = 32;

/// OpenCV cannot tell a picture's size without making room for it; FFmpeg can, and refuses one past the limit.
bool has_allowed_size(const fs::path& path) {
  try {
    const Decoder header(path, AVMEDIA_TYPE_VIDEO);
    return header.has_track() && header.stream().codecpar->width > 0;
  } catch (const InputError&) {
    return false;
  }
}

cv::Mat read_picture(const fs::path& path) {
  std::string bytes = read_bytes(path, size_t{1} << 29U);
  cv::Mat picture;
  if (has_allowed_size(path))
    picture = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                           cv::IMREAD_COLOR_RGB | cv::IMREAD_ANYDEPTH);
  if (picture.empty()) throw InputError("{}: cannot be read as a picture of up to 8192x8192 pixels", path);
  return picture;
}

}  // namespace

StillReader::StillReader(Stills stills, const Sampling& sampling)
    : stills_(std::move(stills)),
      fps_(sampling.fps),
      numbers_(stills_.sampled(fps_)),
      properties_(measure_images()),
      stereo_(resolve_stereo_layout(sampling.stereo, properties_.size)),
      batch_size_(sampling.online ? 1 : kBatchFrames),
      framing_(compute_view_size(stereo_, properties_.size), sampling, stills_.folder,
               [this](cv::Size size) { return glimpse(size); }) {}

StillReader::ImageProperties StillReader::measure_images() const {
  const auto first = std::ranges::find_if(stills_.files, [](const auto& file) { return !file.second.empty(); });
  check_invariant(first != stills_.files.end(), "there is a picture");
  const cv::Mat image = read_picture(first->second);
  if (image.depth() == CV_8U) return {image.size(), UINT8_MAX};
  // One scale for all frames, so that brightness does not flicker.
  std::vector<double> max_values(numbers_.size());
  parallel_for(numbers_.size(), [&](size_t i) {
    const fs::path& path = stills_.files.at(numbers_[i]);
    if (!path.empty() && (i == 0 || numbers_[i] != numbers_[i - 1]))
      cv::minMaxLoc(read_picture(path).reshape(1), nullptr, &max_values[i]);
  });
  const double max_value = std::ranges::max(max_values);
  return {image.size(), image.depth() == CV_32F && max_value <= 1 ? 1 : infer_white_level(max_value)};
}

cv::Mat StillReader::scaled(int64_t number, cv::Size size) const {
  const fs::path& path = stills_.files.at(number);
  if (path.empty()) return cv::Mat::zeros(size, CV_8UC3);
  cv::Mat image = read_picture(path);
  if (image.size() != properties_.size) {
    throw InputError("{}: is {}x{}, but the first picture is {}x{}", path, image.cols, image.rows,
                     properties_.size.width, properties_.size.height);
  }
  if (image.depth() != CV_8U) {
    if (properties_.white_level == UINT8_MAX && cv::norm(image, cv::NORM_INF) > UINT8_MAX)
      throw InputError("{}: has more than 8 bits, but the first picture has 8", path);
    image.convertTo(image, CV_8U, UINT8_MAX / properties_.white_level);
  }
  if (stereo_ == StereoLayout::rows)
    cv::resize(image, image, {image.cols, (image.rows + 1) / 2}, 0, 0, cv::INTER_NEAREST);
  cv::resize(image(locate_view(stereo_, image.size(), false)), image, size, 0, 0, cv::INTER_AREA);
  return image;
}

std::vector<std::string> StillReader::list_conversions() const {
  std::vector<std::string> conversions;
  if (stereo_ != StereoLayout::none) conversions.push_back("left view of " + name_of(stereo_));
  if (properties_.white_level != UINT8_MAX) conversions.push_back(fmt::format("white at {}", properties_.white_level));
  return conversions;
}

std::vector<cv::Mat> StillReader::glimpse(cv::Size size) const {
  std::vector<cv::Mat> pictures(kDiscSamples);
  parallel_for(pictures.size(), [&](size_t i) {
    pictures[i] = scaled(numbers_[middle_of_part(i, pictures.size(), numbers_.size())], size);
  });
  return pictures;
}

std::optional<VideoFrame> StillReader::next() {
  if (handed_out_ == numbers_.size()) return std::nullopt;
  if (handed_out_ % batch_size_ == 0) {
    framing_.follow([&](cv::Size size) { return scaled(numbers_[handed_out_], size); });
    batch_.resize(std::min(batch_size_, numbers_.size() - handed_out_));
    parallel_for(batch_.size(), [&](size_t i) {
      batch_[i] = framing_.cut(scaled(numbers_[handed_out_ + i], framing_.scaled_size()));
    });
  }
  const size_t frame = handed_out_++;
  return VideoFrame{static_cast<double>(frame) / fps_, shape(), {batch_[frame % batch_size_].data, shape().bytes()}};
}

}  // namespace vitreo
