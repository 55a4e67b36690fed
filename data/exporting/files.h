#pragma once

#include <functional>

#include "core/files.h"

namespace vitreo {

/// Takes a file's place within a folder, and its bytes. Several threads may call it.
using PutFile = std::function<void(const fs::path&, std::string_view)>;

/// Makes a folder of many small files whole or not at all, unless it is there already.
void write_folder(const fs::path& folder, const std::function<void(const PutFile&)>& fill);

/// Calls `work(first, end)` for short runs of frames, on all cores.
void for_runs_of_frames(size_t frames, const std::function<void(size_t, size_t)>& work);

}  // namespace vitreo
