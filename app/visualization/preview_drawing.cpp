#include "app/visualization/preview_drawing.h"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "core/text.h"
#include "data/annotations/names.h"
#include "data/palette.h"
#include "eval/metrics/phase_tally.h"

namespace vitreo {
namespace {

constexpr int kLeft = 44;
constexpr int kRight = 10;
constexpr double kTextScale = 0.42;
const cv::Scalar kPaper(22, 25, 29);
const cv::Scalar kInk(230, 232, 235);
const cv::Scalar kFaintInk(150, 158, 166);
const cv::Scalar kRule(58, 63, 70);

int text_width(const std::string& text) {
  return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, kTextScale, 1, nullptr).width;
}

void write(cv::Mat& picture, const std::string& text, cv::Point at, const cv::Scalar& colour) {
  cv::putText(picture, text, at, cv::FONT_HERSHEY_SIMPLEX, kTextScale, colour, 1, cv::LINE_AA);
}

}  // namespace

cv::Mat sensor_strip(const Batch& batch, size_t frame, int height) {
  std::vector<cv::Mat> panels;
  for (const auto& [stream, images] : batch) {
    const ImageShape shape = images.shape;
    cv::Mat panel;
    const int width =
        2 * std::max(height * std::max(shape.width, shape.channels == 1 ? shape.height : 0) / shape.height / 2, 1);
    cv::resize(cv::Mat(shape.height, shape.width, CV_8UC(shape.channels), images.frame(frame).data()), panel,
               {width, height}, 0, 0, shape.height > height ? cv::INTER_AREA : cv::INTER_CUBIC);
    if (shape.channels == 1) cv::cvtColor(panel, panel, cv::COLOR_GRAY2RGB);
    cv::copyMakeBorder(panel, panel, 0, 0, 0, 2, cv::BORDER_CONSTANT, kPaper);
    panels.push_back(panel);
  }
  cv::Mat strip;
  cv::hconcat(panels, strip);
  return strip;
}

cv::Mat caption(const Sequence& sequence, size_t frame, int width, const std::string& notice) {
  const double time_s = static_cast<double>(frame) / sequence.fps;
  std::string facts = fmt::format("{:.1f} s", time_s);
  for (const char* column : {"phase", "instrument", "action"}) {
    if (const auto text = sequence.labels.text(column, frame); !text.empty()) facts += "  |  " + with_spaces(text);
  }
  if (const double um = sequence.labels.number("distance_um", frame); !std::isnan(um))
    facts += fmt::format("  |  {:.0f} um", um);
  if (const double jaw = sequence.labels.number("jaw_closure", frame); !std::isnan(jaw))
    facts += fmt::format("  |  jaw {:.2f}", jaw);

  cv::Mat picture(42, width, CV_8UC3, kPaper);
  write(picture, facts, {6, 15}, kInk);
  write(picture, notice, {6, 33}, kFaintInk);
  for (const Cue& cue : sequence.narration) {
    if (cue.start_s <= time_s && time_s < cue.end_s) write(picture, '"' + cue.text + '"', {6, 33}, kFaintInk);
  }
  return picture;
}

LabelPlot::LabelPlot(const Sequence& sequence, const std::vector<std::string>& phases, cv::Size size)
    : picture_(size, CV_8UC3, kPaper), frames_(sequence.frames()) {
  draw_phases(sequence, phases);
  const int middle = size.height * 3 / 5;
  if (sequence.labels.has("distance_um"))
    draw_curve(sequence.labels.numbers("distance_um"), "tip to retina (um)", {60, middle}, 3000, {86, 180, 233});
  if (sequence.labels.has("jaw_closure"))
    draw_curve(sequence.labels.numbers("jaw_closure"), "jaw closure", {middle + 28, size.height - 22}, 1,
               {230, 159, 0});
  const std::string end = fmt::format("{:.0f} s", static_cast<double>(frames_) / sequence.fps);
  write(picture_, sequence.id, {kLeft, size.height - 5}, kFaintInk);
  write(picture_, end, {size.width - kRight - text_width(end), size.height - 5}, kFaintInk);
}

int LabelPlot::x_of(double frame) const {
  return kLeft + static_cast<int>((picture_.cols - kLeft - kRight) * frame / static_cast<double>(frames_));
}

cv::Mat LabelPlot::beside_sensors(const Batch& batch, size_t slot, const Sequence& sequence, size_t row,
                                  const std::string& notice) const {
  cv::Mat picture;
  cv::hconcat(sensor_strip(batch, slot, picture_.rows), with_cursors({row}), picture);
  picture.push_back(caption(sequence, row, picture.cols, notice));
  return picture;
}

void LabelPlot::draw_phases(const Sequence& sequence, const std::vector<std::string>& phases) {
  for (const Segment& segment : sequence.labels.segments("phase")) {
    if (segment.label.empty()) continue;
    const uint32_t rgb =
        phase_colour(std::ranges::find(phases, compared_as(segment.label), compared_as) - phases.begin());
    const cv::Rect box(cv::Point(x_of(static_cast<double>(segment.first)), 10),
                       cv::Point(x_of(static_cast<double>(segment.end)), 32));
    cv::rectangle(picture_, box, cv::Scalar(rgb >> 16U, (rgb >> 8U) & 255U, rgb & 255U), cv::FILLED);
    if (const std::string name = with_spaces(segment.label); text_width(name) + 8 < box.width)
      write(picture_, name, {box.x + 4, 25}, {0, 0, 0});
  }
}

void LabelPlot::draw_curve(const std::vector<double>& values, const std::string& title, cv::Range rows, double top,
                           const cv::Scalar& colour) {
  const auto y_of = [&](double value) {
    return rows.end - static_cast<int>(rows.size() * std::clamp(value / top, -0.1, 1.0));
  };
  write(picture_, title, {kLeft, rows.start - 7}, colour);
  for (const double tick : {0.0, top / 2, top}) {
    const std::string text = fmt::format("{}", tick);
    cv::line(picture_, {kLeft, y_of(tick)}, {picture_.cols - kRight, y_of(tick)}, kRule);
    write(picture_, text, {kLeft - 5 - text_width(text), y_of(tick) + 4}, kFaintInk);
  }
  const auto point = [&](size_t frame) {
    return cv::Point(x_of(static_cast<double>(frame) + 0.5), y_of(values[frame]));
  };
  for (size_t frame = 1; frame < values.size(); ++frame) {
    if (!std::isnan(values[frame - 1] + values[frame]))
      cv::line(picture_, point(frame - 1), point(frame), colour, 1, cv::LINE_AA);
  }
}

cv::Mat LabelPlot::with_cursors(const std::vector<size_t>& frames) const {
  cv::Mat picture = picture_.clone();
  for (const size_t frame : frames) {
    const int x = x_of(static_cast<double>(frame) + 0.5);
    cv::line(picture, {x, 33}, {x, frames.size() == 1 ? picture.rows - 20 : 40}, kInk);
  }
  return picture;
}

}  // namespace vitreo
