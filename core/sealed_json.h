#pragma once

#include "core/files.h"

namespace vitreo {

/// Writes an object between its `format_version` and its `checksum`.
void write_sealed_json(const fs::path& path, int version, const Json& contents);

enum class Seal : uint8_t { required, if_present };

/// Refuses another version of the format, and a file that has been altered. `kind` says what the file should be.
Json read_sealed_json(const fs::path& path, int version, std::string_view kind, Seal seal);

}  // namespace vitreo
