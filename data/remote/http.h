#pragma once

#include <functional>
#include <map>
#include <string>

namespace vitreo {

struct HttpRequest {
  std::string url;
  std::string bearer_token;  ///< Sent to the URL's own host only, never to one that it redirects to.
  size_t first_byte = 0;

  /// Takes the body of a successful reply piece by piece, with its status. Without it, only the headers are asked for.
  std::function<void(long status, std::string_view bytes)> receive;
};

struct HttpReply {
  long status = 0;                             ///< 0 if no whole reply came; `error` then says why.
  std::map<std::string, std::string> headers;  ///< Of all redirects together, by lower-case name; the last one wins.
  std::string error;
  std::string body;       ///< Of a successful POST.
  std::string complaint;  ///< The start of an error's body. It may quote the token.
  double retry_after_s = 0;
};

HttpReply http_get(const HttpRequest& request);

/// Follows no redirect. A reply that is later or longer than the limits counts as none.
HttpReply http_post_json(HttpRequest request, const std::string& json, double limit_s, size_t limit_bytes);

}  // namespace vitreo
