#pragma once

#include "app/commands/inference/predict.h"
#include "app/runs/trained_model.h"
#include "core/error.h"
#include "core/log.h"

namespace vitreo {

/// A loaded run and the videos to run it on.
struct PredictionSession {
  explicit PredictionSession(const RunOnVideos& options)
      : model(options.run, options.sets), sampling(model.run().sampling) {
    sampling.fps = options.fps.value_or(sampling.fps);
    sampling.crop = options.crop.value_or(sampling.crop);
    found = open_video_inputs(options.media, sampling);
    if (found.videos[0].source && (options.fps || options.crop))
      throw InputError("{}: is a dataset, which --fps and --crop cannot change", options.media.inputs[0]);
  }

  void log_missing_presence_heads() const {
    if (model.get_capabilities().has_learnt("presence", Signal::domain)) return;
    log("{}: has no presence heads, so it answers on every frame; docs/prediction.md says how to add them",
        model.run().folder);
  }

  TrainedModel model;
  Sampling sampling;
  VideoInputs found;
};

}  // namespace vitreo
