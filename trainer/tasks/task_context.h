#pragma once

#include "trainer/data/feature_extractor.h"
#include "trainer/data/sequence_sampler.h"
#include "trainer/engine/task.h"

namespace vitreo {

/// What the tasks of Stages A, B and C share. It must outlive their samplers.
struct TaskContext {
  TaskContext(Model& trained_model, const Recipe& settings)
      : model(trained_model), recipe(settings), frames(recipe, model.device()), features(model, frames) {}

  /// Plans the sampler's window for a stage, and has `task` fill and move it. A task may have several.
  void attach_sampler(Task& task, SequenceSampler& sampler, const SamplingDemand& demand,
                      const SequenceSampler::Preloader& preload) const;

  /// Caches the sequence's frames of `sensor` if they are reused enough. For a sequence that stays through every stage,
  /// it caches both sensors, in one read.
  void cache_reused_frames(const SequenceSampler& sampler, const TrainingSequence& sequence, Sensor sensor);

  Model& model;
  const Recipe& recipe;
  FrameReader frames;
  FeatureExtractor features;
};

}  // namespace vitreo
