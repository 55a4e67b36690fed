#include "data/synthetic_images.h"

#include <opencv2/imgproc.hpp>

namespace vitreo {
namespace {

enum class BackgroundKind : uint8_t { flat, gradient, bars, blocks, noise, clouds, count };

/// Drawn at this multiple of the output's side, so that thin lines are as soft as in a resized video.
constexpr int kSupersampling = 2;

const cv::Scalar kOpaqueBlack(0, 0, 0, 255);

/// Draws colours that go together, as those of one photograph do.
class ColourPalette {
 public:
  explicit ColourPalette(Random& random)
      : random_(&random),
        saturation_(random.chance(0.25F) ? 0 : random.uniform()),
        contrast_(random.uniform(0.3F, 1.3F)),
        is_binary_(random.chance(0.15F)),
        base_{random.uniform(), random.uniform(), random.uniform()} {}

  cv::Scalar draw_colour() const {
    const float grey = random_->uniform();
    cv::Scalar colour = kOpaqueBlack;
    for (int channel = 0; channel < 3; ++channel) {
      const float value = std::lerp(base_[channel], std::lerp(grey, random_->uniform(), saturation_), contrast_);
      colour[channel] = is_binary_ ? 150 * (0.7 + contrast_ * 0.75) * std::round(random_->uniform()) : 255 * value;
    }
    return colour;
  }

 private:
  Random* random_;
  float saturation_, contrast_;
  bool is_binary_;
  cv::Vec3f base_;
};

int draw_count(Random& random, int low, int high) {
  return static_cast<int>(random.log_uniform(static_cast<float>(low), static_cast<float>(high + 1)));
}

cv::Point draw_point(Random& random, int side) {
  return {static_cast<int>(random.index(side)), static_cast<int>(random.index(side))};
}

cv::Mat draw_colour_grid(const ColourPalette& palette, cv::Size cells, int side, cv::InterpolationFlags interpolation) {
  cv::Mat_<cv::Vec4b> grid(cells);
  for (cv::Vec4b& cell : grid) cell = palette.draw_colour();
  cv::Mat image;
  cv::resize(grid, image, {side, side}, 0, 0, interpolation);
  return image;
}

cv::Mat draw_background(BackgroundKind kind, const ColourPalette& palette, Random& random, int side) {
  using enum BackgroundKind;
  if (kind == flat) {
    const double grey = random.chance(0.7F) ? random.log_uniform(1, 30) - 1 : random.uniform(200, 270);
    return {side, side, CV_8UC4, random.chance(0.5F) ? cv::Scalar(grey, grey, grey, 255) : palette.draw_colour()};
  }
  if (kind == gradient) return draw_colour_grid(palette, {2, draw_count(random, 1, 2)}, side, cv::INTER_LINEAR);
  const int cell_count = draw_count(random, 3, kind == bars ? 16 : side / kSupersampling);
  if (kind == bars) return draw_colour_grid(palette, {cell_count, draw_count(random, 1, 4)}, side, cv::INTER_NEAREST);
  cv::Mat image =
      draw_colour_grid(palette, {cell_count, cell_count}, side, kind == blocks ? cv::INTER_NEAREST : cv::INTER_CUBIC);
  // Each coarser octave has more weight, which gives the spectrum of a natural image.
  for (int count = cell_count / 2; kind == clouds && count > 1; count /= 2)
    cv::addWeighted(image, 0.75, draw_colour_grid(palette, {count, count}, side, cv::INTER_CUBIC), 0.65, -50, image);
  return image;
}

void draw_shapes(cv::Mat& image, const ColourPalette& palette, Random& random) {
  for (int remaining = draw_count(random, 4, 200); remaining > 0; --remaining) {
    const cv::Point centre = draw_point(random, image.cols);
    const cv::Size half_size(draw_count(random, 2, image.cols / 3), draw_count(random, 2, image.cols / 3));
    const size_t shape = random.index(3);
    if (shape == 0) {
      cv::rectangle(image, {centre - cv::Point(half_size), half_size * 2}, palette.draw_colour(), cv::FILLED);
    } else if (shape == 1) {
      const double angle_deg = random.uniform(0, 180);
      cv::ellipse(image, centre, half_size, angle_deg, 0, 360, palette.draw_colour(), cv::FILLED);
    } else {
      const cv::Point end = draw_point(random, image.cols);
      const int thickness = draw_count(random, 1, 4);
      cv::line(image, centre, end, palette.draw_colour(), thickness);
    }
  }
}

/// Strokes in place of letters, which no encoder can read at this size.
void draw_text_line(cv::Mat& image, cv::Point origin, int height, const cv::Scalar& colour, Random& random) {
  for (int remaining = draw_count(random, 4, 30); remaining > 0; --remaining, origin.x += height) {
    for (int stroke = random.chance(0.85F) ? 2 : 0; stroke > 0; --stroke) {
      const cv::Point start = origin + draw_point(random, height);
      cv::line(image, start, origin + draw_point(random, height), colour, 1 + height / 8);
    }
  }
}

void draw_black_bars(cv::Mat& image, Random& random) {
  const int width = static_cast<int>(random.uniform(0.03F, 0.22F) * static_cast<float>(image.cols));
  const bool is_horizontal = random.chance(0.5F);
  for (const cv::Range range : {cv::Range(0, width), cv::Range(image.cols - width, image.cols)})
    (is_horizontal ? image.rowRange(range) : image.colRange(range)).setTo(kOpaqueBlack);
}

void keep_disc(cv::Mat& image, Random& random) {
  cv::Mat outside(image.size(), CV_8U, cv::Scalar(255));
  const auto radius = static_cast<int>(random.uniform(0.35F, 0.55F) * static_cast<float>(image.cols));
  cv::circle(outside, image.size() / 2, radius, 0, cv::FILLED);
  image.setTo(kOpaqueBlack, outside);
}

cv::Mat shrink_into(const cv::Mat& image, int side_px, std::span<uint8_t> rgba) {
  cv::Mat output(side_px, side_px, CV_8UC4, rgba.data());
  cv::resize(image, output, output.size(), 0, 0, cv::INTER_AREA);
  return output;
}

}  // namespace

void draw_non_surgical_image(Key key, int side_px, std::span<uint8_t> rgba) {
  Random random(key);
  const int side = kSupersampling * side_px;
  const ColourPalette palette(random);
  // Blank frames are the commonest in recordings, and the nearest to a dim or defocused retina.
  const bool is_blank = random.chance(0.25F);
  const auto kind = is_blank ? BackgroundKind::flat
                             : static_cast<BackgroundKind>(random.index(std::to_underlying(BackgroundKind::count)));
  cv::Mat image = draw_background(kind, palette, random, side);
  if (!is_blank && random.chance(0.45F)) draw_shapes(image, palette, random);
  if (!is_blank && random.chance(0.3F)) {
    const cv::Scalar colour = palette.draw_colour();
    const int height = draw_count(random, 3, 16);
    for (int remaining = draw_count(random, 1, 12); remaining > 0; --remaining)
      draw_text_line(image, draw_point(random, side) - cv::Point(side / 3, 0), height, colour, random);
  }
  if (random.chance(0.5F)) cv::transpose(image, image);
  if (random.chance(0.3F)) cv::GaussianBlur(image, image, {}, random.uniform(0.5F, 2.5F));
  // A smooth disc on black is what a defocused retina looks like, so only sharp patterns get one.
  if ((kind == BackgroundKind::bars || kind == BackgroundKind::blocks) && random.chance(0.2F)) keep_disc(image, random);
  if (random.chance(0.15F)) draw_black_bars(image, random);

  const float noise_grey = random.chance(0.4F) ? random.log_uniform(1, 30) : 0;
  cv::Mat_<cv::Vec4b> output = shrink_into(image, side_px, rgba);
  for (cv::Vec4b& pixel : output) {
    const double noise = random.uniform(-noise_grey, noise_grey);
    pixel = cv::Scalar(pixel[0] + noise, pixel[1] + noise, pixel[2] + noise, 255);
  }
}

void draw_screen_overlay(Key key, int side_px, std::span<uint8_t> rgba) {
  std::ranges::fill(rgba, 0);
  Random random(key);
  if (random.chance(0.5F)) return;
  const int side = kSupersampling * side_px;
  const ColourPalette palette(random);
  cv::Mat image(side, side, CV_8UC4, cv::Scalar::all(0));
  if (random.chance(0.3F)) draw_black_bars(image, random);
  if (random.chance(0.5F)) {
    const cv::Size size{draw_count(random, side / 16, side / 4), draw_count(random, side / 16, side)};
    const cv::Rect panel({random.chance(0.5F) ? 0 : side - size.width, random.chance(0.5F) ? 0 : side - size.height},
                         size);
    const BackgroundKind kind = random.chance(0.5F) ? BackgroundKind::flat : BackgroundKind::noise;
    draw_background(kind, palette, random, side)(panel).copyTo(image(panel));
  }
  const cv::Scalar colour = random.chance(0.6F) ? cv::Scalar::all(255) : palette.draw_colour();
  for (size_t remaining = random.index(4); remaining > 0; --remaining) {
    const int height = draw_count(random, 3, 7);
    draw_text_line(image, draw_point(random, side), height, colour, random);
  }
  shrink_into(image, side_px, rgba);
}

}  // namespace vitreo
