#pragma once

#include "trainer/weights/tensors.h"

namespace vitreo {

/// The state dictionary in a file that `torch.save` wrote, in its zip form or the older one. It may lie under the key
/// `state_dict` or `model`, and the `module.` that DataParallel puts before names is dropped. No code in it runs.
Tensors read_torch_file(const fs::path& path);

}  // namespace vitreo
