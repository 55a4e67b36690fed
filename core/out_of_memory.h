#pragma once

#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <string_view>

namespace vitreo {

/// For readers, whose other errors may quote any words from a file.
inline bool is_failed_allocation(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::string_view(error.what()).starts_with("[enforce fail at alloc_cpu");
}

/// LibTorch, CUDA and OpenCV each say so in an exception of their own, and a thread without room for its stack in a
/// fourth way.
inline bool is_out_of_memory(const std::exception& error) {
  constexpr std::array kWords = {"can't allocate memory", "Cannot allocate memory", "CUDA out of memory",
                                 "Insufficient memory", "Resource temporarily unavailable"};
  const std::string_view message = error.what();
  return is_failed_allocation(error) ||
         std::ranges::any_of(kWords, [&](const char* words) { return message.contains(words); });
}

}  // namespace vitreo
