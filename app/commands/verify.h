#pragma once

#include "core/files.h"

namespace vitreo {

/// Checks every checksum of a dataset or a run, and says what is whole. Damage is logged, and is an InputError.
std::string verify(const fs::path& folder);

}  // namespace vitreo
