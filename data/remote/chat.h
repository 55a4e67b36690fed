#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "core/files.h"

namespace vitreo {

/// An OpenAI-compatible service. Its key, if it needs one, is in the variable VITREO_API_KEY.
struct Endpoint {
  std::string url;  ///< Up to /chat/completions, such as http://localhost:8000/v1. Empty for none.
  std::string model;
  double timeout_s = 180;  ///< For one reply.
  int at_once = 4;         ///< Requests in flight.
};

/// Asks a language model for JSON. Several threads may ask at once.
class Chat {
 public:
  /// Whether a reply's object is of use. It may throw a Json exception instead of saying no.
  using Check = std::function<bool(const Json&)>;

  /// Replies that passed their check are kept in the `cache` folder, and never asked for again.
  Chat(Endpoint endpoint, fs::path cache);

  /// `task` names a request in assets/narration/requests.yaml. Nothing if no good reply came in several tries. A
  /// refusal of the key, model or address is an InputError, and a service that stays silent or busy a Failure.
  std::optional<Json> ask(const std::string& task, const Json& material, const Check& check);

  size_t failures() const { return failures_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Answer {
    enum Kind : uint8_t { given, turned_down, none } kind;
    std::string text;  ///< The model's words, or else what went wrong.
  };

  Answer post(const std::string& body);
  void hold_all_for(double seconds);
  std::string without_key(std::string text) const;

  Endpoint endpoint_;
  fs::path cache_;
  std::string key_;
  std::atomic<Clock::time_point> quiet_until_ = Clock::now();
  std::atomic<size_t> failures_ = 0;
  std::atomic<int> unanswered_in_a_row_ = 0;
};

/// The hidden folder beside a file, for what is kept about it.
inline fs::path notes_folder(const fs::path& file) {
  return file.parent_path() / ("." + file.filename().string() + ".vitreo");
}

/// Whether the value is text with something in it.
bool has_words(const Json& value);

}  // namespace vitreo
