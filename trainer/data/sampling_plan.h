#pragma once

#include "trainer/trainer.h"

// Which sequences a stage samples from, and when. These are pure functions of the job: nothing here reads a sequence.
namespace vitreo {

/// How much data a stage draws. The default places no limit on how far the window moves.
struct SamplingDemand {
  double sequence_draw_count = std::numeric_limits<double>::infinity();
  double frame_draw_count = std::numeric_limits<double>::infinity();
  int max_simulated_sequences = 0;  ///< Of each source; 0 for no limit.
};

SamplingDemand get_sampling_demand(const StageASettings& stage);
SamplingDemand get_sampling_demand(const StageBSettings& stage);
SamplingDemand get_sampling_demand(const StageCSettings& stage);

/// How the window moves through one part's sampling order during a stage.
struct WindowSchedule {
  size_t size;
  size_t sequence_count;  ///< The window passes through this many sequences, from position 0.
  double frame_draws_per_sequence;

  /// The window's first position when the fraction `progress` of the stage is done.
  size_t get_start(double progress) const { return std::lround(progress * static_cast<double>(sequence_count - size)); }
};

/// One schedule for each part. The window passes through every real sequence, but through only as many simulated ones
/// as the stage can draw several times each, since each costs a rollout.
std::vector<WindowSchedule> plan_windows(const std::vector<TrainingPart>& parts, size_t window_size,
                                         const SamplingDemand& demand);

/// Shuffles each part's indices into the order in which the window reaches them.
std::vector<TrainingPart> sort_into_sampling_order(std::vector<TrainingPart> parts, uint64_t seed);

}  // namespace vitreo
