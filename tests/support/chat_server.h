#pragma once

#include "core/json.h"
#include "tests/support/loopback_server.h"

namespace vitreo {

inline std::string http_reply(int status, const std::string& body, const std::string& headers = "") {
  return fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\n{}\r\n{}", status, body.size(), headers, body);
}

/// What an OpenAI-compatible service sends when its model says `words`.
inline std::string chat_reply(const std::string& words, const std::string& finish_reason = "stop") {
  const Json choice = {{"message", {{"role", "assistant"}, {"content", words}}}, {"finish_reason", finish_reason}};
  return http_reply(200, Json{{"choices", Json::array({choice})}}.dump());
}

}  // namespace vitreo
