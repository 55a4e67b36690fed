#include "data/video/disc.h"

#include <numbers>
#include <opencv2/imgproc.hpp>
#include <ranges>
#include <set>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif

namespace vitreo {
namespace {

constexpr double kAboveBlack = 14;
constexpr double kWhite = 150;

using Outline = std::vector<cv::Point2d>;

struct Circle {
  cv::Point2d centre;
  double radius = 0;
};

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Kåsa's fit: x² + y² = 2ax + 2by + c is linear in a, b and c.
Circle fit_circle(const std::vector<cv::Point2d>& points) {
  cv::Matx33d normal;
  cv::Vec3d right;
  for (const cv::Point2d& point : points) {
    const cv::Vec3d row(2 * point.x, 2 * point.y, 1);
    normal += row * row.t();
    right += row * point.dot(point);
  }
  const cv::Vec3d solution = normal.solve(right, cv::DECOMP_SVD);
  const cv::Point2d centre(solution[0], solution[1]);
  return {centre, std::sqrt(std::max(solution[2] + centre.dot(centre), 0.0))};
}

/// The outline of each lit region, without the points on the image's edges.
std::vector<Outline> find_lit_outlines(const cv::Mat& picture) {
  cv::Mat lit;
  cv::reduce(picture.reshape(1, static_cast<int>(picture.total())), lit, 1, cv::REDUCE_MAX);
  cv::blur(lit.reshape(1, picture.rows), lit, {3, 3});
  double black = 0;
  cv::minMaxLoc(lit, &black);
  lit = lit > black + kAboveBlack;
  const int letter_px = picture.rows / 16 | 1;
  cv::morphologyEx(lit, lit, cv::MORPH_OPEN, cv::getStructuringElement(cv::MORPH_ELLIPSE, {letter_px, letter_px}));
  std::vector<std::vector<cv::Point>> patches;
  std::vector<cv::Vec4i> hierarchy;
  cv::findContours(lit, patches, hierarchy, cv::RETR_CCOMP, cv::CHAIN_APPROX_NONE);
  const cv::Rect inner(1, 1, picture.cols - 2, picture.rows - 2);
  std::vector<Outline> outlines;
  for (size_t i = 0; i < patches.size(); ++i) {
    if (const bool is_hole = hierarchy[i][3] >= 0; is_hole) continue;
    Outline& outline = outlines.emplace_back();
    for (const cv::Point point : patches[i]) {
      if (inner.contains(point)) outline.emplace_back(point.x + 0.5, point.y + 0.5);
    }
  }
  return outlines;
}

/// The points within `tolerance` radii of the circle.
Outline select_inliers(Outline points, const Circle& circle, double tolerance) {
  std::erase_if(points, [&](cv::Point2d point) {
    return std::abs(cv::norm(point - circle.centre) - circle.radius) > tolerance * circle.radius;
  });
  return points;
}

bool is_plausible(const Circle& circle, cv::Size size) {
  const double side_px = std::min(size.width, size.height);
  return circle.radius > 0.12 * side_px && circle.radius < side_px &&
         cv::Rect2d(0, 0, size.width, size.height).contains(circle.centre);
}

/// RANSAC over evenly spaced triples of points, since a panel that touches the disc may make up most of the outline.
std::optional<Circle> find_consensus_circle(const Outline& outline, cv::Size size) {
  constexpr size_t kStartCount = 24;
  constexpr size_t kMaxScoredPoints = 200;
  const Outline scored(std::from_range, outline | std::views::stride(outline.size() / kMaxScoredPoints + 1));
  std::optional<Circle> best;
  size_t best_count = 0;
  for (size_t start = 0; start < kStartCount; ++start) {
    for (const size_t divisor : {3, 6, 12}) {
      const auto get_point = [&](size_t k) {
        return outline[(start * outline.size() / kStartCount + k * outline.size() / divisor) % outline.size()];
      };
      const Circle circle = fit_circle({get_point(0), get_point(1), get_point(2)});
      const size_t count = is_plausible(circle, size) ? select_inliers(scored, circle, 0.02).size() : 0;
      if (count > best_count) std::tie(best, best_count) = std::pair(circle, count);
    }
  }
  return best;
}

/// The fraction of the circle's directions, among those within the image, in which `rim` has a point.
double compute_rim_coverage(const Circle& circle, const Outline& rim, cv::Size size) {
  constexpr int kBinCount = 72;
  constexpr double kBinRadians = 2 * std::numbers::pi / kBinCount;
  std::set<int> covered;
  for (const cv::Point2d point : rim)
    covered.insert(cvFloor(std::atan2(point.y - circle.centre.y, point.x - circle.centre.x) / kBinRadians));
  double visible_count = 0;
  double covered_count = 0;
  for (int bin = -kBinCount / 2; bin < kBinCount / 2; ++bin) {
    const cv::Point2d direction(std::cos((bin + 0.5) * kBinRadians), std::sin((bin + 0.5) * kBinRadians));
    if (!cv::Rect2d(0, 0, size.width, size.height).contains(circle.centre + circle.radius * direction)) continue;
    ++visible_count;
    covered_count += covered.contains(bin) ? 1 : 0;
  }
  return covered_count / std::max(visible_count, kBinCount / 4.0);
}

/// Of the lit regions whose outline follows a circle, the one with the longest rim.
std::optional<Circle> lit_circle(const cv::Mat& picture) {
  // The sides of a square cover up to half of a circle.
  constexpr double kMinCoverage = 0.6;
  const size_t min_rim_size = std::max(std::min(picture.rows, picture.cols) / 2, 3);
  std::optional<Circle> best;
  size_t best_rim_size = 0;
  for (const Outline& outline : find_lit_outlines(picture)) {
    if (outline.size() < min_rim_size) continue;
    std::optional<Circle> circle = find_consensus_circle(outline, picture.size());
    if (!circle) continue;
    // Instruments and shadows bite into the outline, so each round fits only the points near the last circle.
    for (const double tolerance : {0.05, 0.04, 0.03}) circle = fit_circle(select_inliers(outline, *circle, tolerance));
    const Outline rim = select_inliers(outline, *circle, 0.03);
    const bool is_round =
        5 * rim.size() > 3 * outline.size() || compute_rim_coverage(*circle, rim, picture.size()) > kMinCoverage;
    if (is_round && is_plausible(*circle, picture.size()) && rim.size() >= std::max(min_rim_size, best_rim_size))
      std::tie(best, best_rim_size) = std::pair(circle, rim.size());
  }
  return best;
}

/// White writing on the black surround.
cv::Mat writing_outside(const cv::Mat& picture, const Circle& circle) {
  cv::Mat writing;
  cv::inRange(picture, cv::Scalar::all(kWhite), cv::Scalar::all(255), writing);
  cv::circle(writing, circle.centre, static_cast<int>(1.03 * circle.radius), 0, cv::FILLED);
  return writing;
}

Disc clear_of_captions(const Circle& circle, const cv::Mat& writing) {
  const double height = writing.rows;
  cv::Mat lines;
  cv::dilate(writing, lines, cv::Mat::ones(3, writing.rows / 12 | 1, CV_8U));
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(lines, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  Disc disc{circle.centre / height, circle.radius / height};
  for (const auto& outline : outlines) {
    const cv::Rect box = cv::boundingRect(outline);
    const bool reaches_disc = std::ranges::any_of(
        outline, [&](cv::Point point) { return cv::norm(cv::Point2d(point) - circle.centre) < circle.radius; });
    if (!reaches_disc || box.height < 0.02 * height || box.width < 1.5 * box.height) continue;
    if (box.y > 0.75 * height) disc.bottom = std::min(disc.bottom, box.y / height - 0.01);
    if (box.br().y < 0.25 * height) disc.top = std::max(disc.top, box.br().y / height + 0.01);
  }
  return disc;
}

}  // namespace

void DiscFinder::show(const cv::Mat& picture) {
  const auto circle = lit_circle(picture);
  if (!circle) return;
  xs_.push_back(circle->centre.x);
  ys_.push_back(circle->centre.y);
  radii_.push_back(circle->radius);
  const cv::Mat writing = writing_outside(picture, *circle);
  writing_ = writing_.empty() ? writing : writing_ | writing;
}

std::optional<Disc> DiscFinder::typical() const {
  if (radii_.empty()) return std::nullopt;
  return clear_of_captions({{median(xs_), median(ys_)}, median(radii_)}, writing_);
}

}  // namespace vitreo
