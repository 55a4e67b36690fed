#pragma once

#include "data/source/sample_source.h"

namespace vitreo {

/// A pretrained ResNet by itself, on CUDA if there is any.
class Backbone {
 public:
  /// `weights` is a Hugging Face name, a folder or a file.
  explicit Backbone(const std::string& weights);
  ~Backbone();
  Backbone(const Backbone&) = delete;
  Backbone& operator=(const Backbone&) = delete;

  /// Its pooled features of the middle square of each microscope frame, at 224x224.
  std::vector<std::vector<float>> features(const Batch& frames) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vitreo
