#pragma once

#include "data/label_table.h"
#include "trainer/models/model.h"

namespace vitreo {

/// What a method says of each frame. Empty columns are those that it does not give.
struct Answers {
  /// `probabilities` is [frame, phase], and `estimates` [frame, 2 or 3] or undefined. An interval reaches
  /// `interval_spreads` to either side.
  void add(const Tensor& probabilities, const Tensor& estimates, double interval_spreads = 0);

  LabelTable table(const std::vector<double>& times_s, const std::vector<std::string>& phase_names) const;

  std::vector<double> phases, confidences, distances_um, jaw_closures, lows_um, highs_um;
};

/// Runs a temporal model along a video of any length, with the outputs that it would give on the whole at once.
///
/// A video `stride` times as fast as the model's rate is taken as that many interleaved videos, which cover every
/// frame. They know nothing of each other and would flicker, so offline, neighbouring frames pool their answers.
class Follower {
 public:
  Follower(const Model& model, Method method, int64_t stride, bool frame_by_frame);

  /// [frame, feature]
  void add(const Tensor& features);

  const Answers& finish();

 private:
  void answer(int64_t spared_frames);

  const Model* model_;
  Sight sight_;
  double interval_spreads_;
  int64_t stride_;
  int64_t context_;  ///< Frames on either side that an answer can depend on.
  std::vector<TemporalModel::Memory> memories_;
  std::vector<Tensor> waiting_;
  int64_t waiting_frames_ = 0;
  int64_t answered_ = 0;  ///< Of the waiting frames, the first so many are only context.
  Answers answers_;
};

std::vector<std::vector<float>> copy_rows_to_host(const Tensor& matrix);

void append(std::vector<double>& column, const Tensor& values);

}  // namespace vitreo
