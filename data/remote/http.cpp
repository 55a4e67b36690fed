#include "data/remote/http.h"

#include <curl/curl.h>

#include <cstdlib>
#include <memory>

#include "core/assets.h"
#include "core/text.h"

namespace vitreo {
namespace {

constexpr long kConnectLimitS = 20;
constexpr long kSilenceLimitS = 300;
constexpr size_t kLongestComplaint = 16384;

struct Transfer {
  const HttpRequest* request;
  CURL* curl;
  HttpReply reply;
  std::exception_ptr thrown;
};

size_t take_header(char* bytes, size_t /*one*/, size_t count, void* user) {
  const std::string_view line(bytes, count);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos)
    static_cast<Transfer*>(user)->reply.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  return count;
}

size_t take_body(char* bytes, size_t /*one*/, size_t count, void* user) {
  auto& transfer = *static_cast<Transfer*>(user);
  long status = 0;
  curl_easy_getinfo(transfer.curl, CURLINFO_RESPONSE_CODE, &status);
  try {
    if (status / 100 == 2) transfer.request->receive(status, {bytes, count});
    if (status >= 400 && transfer.reply.complaint.size() < kLongestComplaint)
      transfer.reply.complaint.append(bytes, count);
  } catch (...) {
    transfer.thrown = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
  return count;
}

/// `adjust` sets what differs from a GET.
HttpReply perform(const HttpRequest& request, const std::function<void(CURL*)>& adjust) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  Transfer transfer{&request, curl};
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, ("vitreo/" + std::string(version())).c_str());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectLimitS);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kSilenceLimitS);
  curl_easy_setopt(curl, CURLOPT_NOBODY, request.receive ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  if (request.first_byte > 0) curl_easy_setopt(curl, CURLOPT_RANGE, (std::to_string(request.first_byte) + '-').c_str());
  if (const char* certificates = std::getenv("SSL_CERT_FILE")) curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
  if (!request.bearer_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  adjust(curl);
  const CURLcode code = curl_easy_perform(curl);
  if (transfer.thrown) std::rethrow_exception(transfer.thrown);
  if (code == CURLE_OK) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer.reply.status);
    curl_off_t pause_s = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &pause_s);
    transfer.reply.retry_after_s = static_cast<double>(pause_s);
  } else {
    transfer.reply.error = curl_easy_strerror(code);
  }
  return transfer.reply;
}

}  // namespace

HttpReply http_get(const HttpRequest& request) {
  return perform(request, [](CURL* /*curl*/) {});
}

HttpReply http_post_json(HttpRequest request, const std::string& json, double limit_s, size_t limit_bytes) {
  std::string body;
  request.receive = [&](long /*status*/, std::string_view bytes) { body += bytes; };
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  HttpReply reply = perform(request, [&](CURL* curl) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 0L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * limit_s));
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, static_cast<long>(limit_bytes));
  });
  reply.body = std::move(body);
  return reply;
}

}  // namespace vitreo
