#pragma once

#include "trainer/recipe.h"

namespace vitreo {

/// The settings that are left out of every cache key. `data.scene` only names a source, which has a key of its own.
inline constexpr std::array kIrrelevantSettings = {"device",          "checkpoint_every_s",    "cuda_graphs",
                                                   "cudnn_benchmark", "data.prefetch_batches", "data.scene"};

/// The checksum of a local file or directory of pretrained weights; a Hugging Face name is returned as it is.
std::string hash_pretrained_model(const std::string& name_or_path);

/// The recipe as part of a cache key: every relevant setting, with each path replaced by a checksum of its contents.
Json compute_recipe_key(const Recipe& recipe);

}  // namespace vitreo
