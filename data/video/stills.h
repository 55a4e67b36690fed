#pragma once

#include <map>

#include "core/files.h"

namespace vitreo {

/// A video kept as numbered pictures. It starts with the first, and each lasts until the next one's number.
struct Stills {
  fs::path folder;
  std::map<int64_t, fs::path> files;  ///< An empty path stands for a black picture.
  double fps = 0;                     ///< Numbers per second.

  /// The usual difference between one number and the next.
  int64_t stride() const;
  double duration_s() const;

  /// The numbers of the pictures that are on show at 0, 1 / rate, 2 / rate... seconds.
  std::vector<int64_t> sampled(double rate) const;
};

/// The last number in a name.
std::optional<int64_t> number_in(std::string_view name);

bool is_numbered_picture(const fs::path& path);

/// The numbered pictures in a folder. Two with one number are an InputError.
Stills list_stills(const fs::path& folder, double fps);

}  // namespace vitreo
