#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/json.h"

namespace vitreo {

namespace fs = std::filesystem;

/// A file's bytes. A missing file, or one longer than `limit_bytes`, is an InputError.
std::string read_bytes(const fs::path& path, size_t limit_bytes = size_t{1} << 32U);

/// A UTF-8 file without its byte-order mark. Any other encoding is an InputError.
std::string read_text(const fs::path& path, size_t limit_bytes = size_t{1} << 30U);

Json read_json(const fs::path& path);

/// The name under which `path` is written until it is whole.
fs::path partial_path(const fs::path& path);

/// Flushes a finished file or folder to disk and gives it its final name in one step.
void publish(const fs::path& partial, const fs::path& path);

/// Readers see the whole new file or none of it, even after a crash.
void write_file(const fs::path& path, std::string_view bytes);
void write_json(const fs::path& path, const Json& value);

/// SHA-256 in hexadecimal.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const fs::path& path);

}  // namespace vitreo
