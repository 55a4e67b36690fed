#pragma once

#include "core/files.h"
#include "core/text.h"

namespace vitreo {

/// The lines of a log.jsonl, without the two fields that depend on the clock. Each line must have both.
inline std::vector<Json> read_log_without_timings(const fs::path& path) {
  std::vector<Json> lines;
  const std::string text = read_text(path);
  for (const std::string_view line : lines_of(text)) {
    Json& fields = lines.emplace_back(Json::parse(line));
    if (fields.erase("samples_per_s") + fields.erase("data_wait_fraction") != 2)
      throw std::out_of_range(path.string() + ": a line lacks its timings");
  }
  return lines;
}

/// Replaces the checksum of each log.jsonl among the files under `directory` by one that ignores its timings.
inline std::map<fs::path, std::string> ignore_log_timings(std::map<fs::path, std::string> checksums,
                                                          const fs::path& directory) {
  for (auto& [path, checksum] : checksums) {
    if (path.filename() == "log.jsonl") checksum = sha256(Json(read_log_without_timings(directory / path)).dump());
  }
  return checksums;
}

}  // namespace vitreo
