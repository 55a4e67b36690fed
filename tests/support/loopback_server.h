#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <thread>

#include "core/error.h"

namespace vitreo {

/// Answers each HTTP request on a port of 127.0.0.1 with whatever bytes `answer` gives for it, and hangs up.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::function<std::string(const std::string& request)> answer) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    check_invariant(
        bind(socket_, plain, size) == 0 && listen(socket_, 16) == 0 && getsockname(socket_, plain, &size) == 0,
        "a loopback port is free");
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this, answer = std::move(answer)] {
      for (int client = accept(socket_, nullptr, nullptr); client >= 0; client = accept(socket_, nullptr, nullptr)) {
        std::string request;
        char letter = 0;
        while (!request.ends_with("\r\n\r\n") && read(client, &letter, 1) == 1) request += letter;
        const size_t stated = request.find("Content-Length: ");
        const size_t whole =
            request.size() + (stated == std::string::npos ? 0 : std::stoul(request.substr(stated + 16)));
        while (request.size() < whole && read(client, &letter, 1) == 1) request += letter;
        const std::string reply = answer(request);
        send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
        close(client);
      }
    });
  }
  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;

  std::string url;

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  std::thread thread_;
};

}  // namespace vitreo
