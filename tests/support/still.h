#pragma once

#include "sim/render/renderer.h"
#include "sim/render/tissues.h"
#include "sim/surgery/episode.h"
#include "sim/surgery/labels.h"
#include "sim/surgery/viewpoints.h"

namespace vitreo {

/// One frame of one stream.
struct Picture {
  int operator()(int x, int y, int channel = 0) const {
    const auto at = images.frame(frame).subspan(size_t{1} * images.shape.bytes_per_channel *
                                                ((y * width() + x) * images.shape.channels + channel));
    return images.shape.bytes_per_channel == 2 ? at[0] + 256 * at[1] : at[0];
  }
  int operator()(vec2 pixel, int channel = 0) const {
    return (*this)(std::lround(pixel.x), std::lround(pixel.y), channel);
  }
  int width() const { return images.shape.width; }
  int height() const { return images.shape.height; }

  /// How far the nearest pixel with a value is.
  float distance_to(int value, vec2 from) const {
    float nearest = 1e9F;
    for (int y = std::max<int>(from.y - 8, 0); y < std::min<int>(from.y + 9, height()); ++y) {
      for (int x = std::max<int>(from.x - 8, 0); x < std::min<int>(from.x + 9, width()); ++x) {
        if ((*this)(x, y) == value) nearest = std::min(nearest, length(vec2(x, y) - from));
      }
    }
    return nearest;
  }

  /// The first row of a column that has a value; -1 if none has.
  int first_row(int column, int value) const {
    for (int y = 0; y < height(); ++y) {
      if ((*this)(column, y) == value) return y;
    }
    return -1;
  }

  ImageBatch images;
  size_t frame = 0;
};

inline int class_of(std::string_view name) { return mask_classes().at(name); }

/// A nominal healthy eye, with nothing astray, posed by hand for one instant.
class Still {
 public:
  explicit Still(std::vector<std::string> sets) {
    sets.insert(sets.begin(),
                {"randomize={anatomy: no, lighting: no, camera: no, instruments: no, oct: no, surgeon: no}",
                 "eye={erm_stage: 0, floaters: 0, wall_waviness_um: 0}", "light.wander_mm=0",
                 "microscope={aperture_wander: 0, focus_error_mm: 0}", "camera.noise=0",
                 "oct={tilt: 0, motion_um: 0, window_wander_mm: 0, tracking_jitter_um: 0, saturation: 0}"});
    model = std::make_shared<const SimulationModel>(draw_scene(load_scene({"standard", sets}), Key(1)), Key(1));
    pose({});
  }

  void pose(const Command& command) {
    State state(*model);
    advance(*model, state, command);
    snapshot = take_snapshot(state, nullptr);
  }

  /// Holds the fine cannula, or another instrument, over a place.
  void hold_over(vec2 chart_mm, float height_mm, Instrument instrument = Instrument::cannula) {
    pose({.instrument = instrument, .tip_mm = model->eye.above_mm(chart_mm, height_mm), .attention_mm = chart_mm});
  }

  Picture render(Stream stream, size_t frame_number = 0) {
    return {renderer_->render(std::array{Frame{model, &snapshot, frame_number}}, std::array{stream}).at(stream)};
  }

  LabelTable labels() const { return label_frames(*model, {snapshot}); }

  /// Undoes the B-scan's logarithmic grey scale.
  double decibels(int grey) const { return (grey - model->scene.oct.floor_grey) * model->scene.oct.range_db / 255; }

  std::shared_ptr<const SimulationModel> model;
  Snapshot snapshot;

 private:
  std::shared_ptr<Renderer> renderer_ = Renderer::open();
};

}  // namespace vitreo
