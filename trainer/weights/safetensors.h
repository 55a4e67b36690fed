#pragma once

#include "trainer/weights/tensors.h"

namespace vitreo {

/// Adds checksums of the data and the header to the metadata, which the reader checks where it finds them.
void write_safetensors(const fs::path& path, const TensorFile& file);
TensorFile read_safetensors(const fs::path& path);

}  // namespace vitreo
