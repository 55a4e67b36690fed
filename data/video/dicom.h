#pragma once

#include "core/files.h"

namespace vitreo {

/// Throws an InputError that says how to convert the file if it has DICOM's signature, whatever its name.
void check_is_not_dicom(const fs::path& path);

}  // namespace vitreo
