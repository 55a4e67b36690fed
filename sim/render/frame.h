#pragma once

#include "shaders/shared/eye_job.h"
#include "sim/surgery/snapshot.h"

namespace vitreo {

/// One instant to be rendered.
struct Frame {
  std::shared_ptr<const SimulationModel> model;
  const Snapshot* snapshot;
  size_t number;             ///< Within its video; it keys the sensors' noise.
  std::string_view caption;  ///< Burnt into the microscope's image, if the scene has captions.

  /// Noise has its own branch of the keys, so that drawing it anew changes nothing else.
  Key get_noise_key() const { return model->key.child("noise", model->scene.output.noise_seed); }
};

/// A frame of a submission, with the device memory that both sensors read.
struct ResidentFrame : Frame {
  EyeMaps maps;
  Address sheet_map;
};

}  // namespace vitreo
