#pragma once

#include <string_view>

namespace vitreo {

/// From now on, Ctrl-C and SIGTERM print that line before they end the process. It must outlive the process's work.
void announce_interruptions(std::string_view line);

/// While one lives, an announced interruption waits for `stop`, so that work can be saved. A later one does not wait.
class OrderlyStop {
 public:
  OrderlyStop();
  ~OrderlyStop();
  OrderlyStop(const OrderlyStop&) = delete;
  OrderlyStop& operator=(const OrderlyStop&) = delete;

  /// Whether any rank has been interrupted. All ranks call it together.
  bool is_wanted() const;

  /// Ends the process as the signal would have, once every rank has come here.
  [[noreturn]] void stop() const;
};

}  // namespace vitreo
