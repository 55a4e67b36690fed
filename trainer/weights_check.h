#pragma once

#include "core/files.h"

namespace vitreo {

/// A safetensors file that is truncated or altered is an InputError. For code that does not include LibTorch.
void check_weights_file(const fs::path& path);

}  // namespace vitreo
