#include "data/remote/chat.h"

#include <regex>
#include <thread>

#include "core/error.h"
#include "core/file_lock.h"
#include "core/json_limits.h"
#include "core/log.h"
#include "core/settings/config.h"
#include "core/text.h"
#include "data/remote/http.h"

namespace vitreo {
namespace {

constexpr int kTriesForSense = 3;
constexpr int kTriesForAnswer = 5;
constexpr int kMostUnanswered = 3;
constexpr double kFirstPauseS = 0.25;
constexpr double kLongestPauseS = 900;
constexpr size_t kLongestReplyBytes = 4 << 20;
constexpr size_t kMaxReasonBytes = 400;
constexpr size_t kShortestKey = 12;  // Local services take stand-ins such as "anything", which a reply may well say.

/// Discarded if it is no JSON.
Json parse_shallow(std::string_view text) {
  try {
    check_json_limits(text, {});
  } catch (const InputError&) {
    return Json::value_t::discarded;
  }
  return Json::parse(text, nullptr, false);
}

/// Models like to put prose, a code fence or their reasoning around the object.
Json object_in(std::string_view text) {
  if (const size_t thought = text.rfind("</think>"); thought != std::string_view::npos) text.remove_prefix(thought);
  const size_t first = std::min(text.find('{'), text.size());
  return parse_shallow(text.substr(first, text.rfind('}') + 1 - first));
}

bool passes(const Json& object, const Chat::Check& check) {
  try {
    return object.is_object() && check(object);
  } catch (const Json::exception&) {
    return false;
  }
}

/// Empty unless the model finished what it had to say.
std::string content_of(const std::string& body) {
  std::string content;
  passes(parse_shallow(body), [&](const Json& reply) {
    const Json& choice = reply.at("choices").at(0);
    if (choice.value("finish_reason", Json()) != "length") content = choice.at("message").at("content");
    return true;
  });
  return content;
}

/// The message in an error's body, as OpenAI, vLLM, Ollama and FastAPI nest it; otherwise the whole body.
std::string extract_error_message(const std::string& body) {
  Json value = parse_shallow(body);
  if (value.is_discarded()) return body;
  if (value.is_array() && value.size() == 1) value = Json(value[0]);
  for (const char* key : {"error", "detail", "message"}) {
    if (value.contains(key)) value = Json(value[key]);
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// Services quote a key whole, cut short, or as a few characters beside asterisks or an ellipsis.
bool quotes_key(std::string_view word, std::string_view key) {
  const bool is_abbreviated = word.contains('*') || word.contains("...") || word.contains("…");
  const size_t length = std::min<size_t>(is_abbreviated ? 4 : 8, key.size());
  for (size_t start = 0; length > 0 && start + length <= key.size(); ++start) {
    if (word.contains(key.substr(start, length))) return true;
  }
  return false;
}

/// One line with the status and the service's reason, without any word that quotes `key`.
std::string describe_reply_error(const HttpReply& reply, std::string_view key) {
  if (reply.status == 0) return reply.error;
  // The reason for these statuses is the key itself.
  std::string message = reply.status == 401 || reply.status == 403 ? "" : extract_error_message(reply.complaint);
  std::ranges::replace_if(message, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  std::vector<std::string_view> words = split(message, " ");
  std::ranges::replace_if(words, [&](std::string_view word) { return quotes_key(word, key); }, std::string_view("***"));
  const std::string reason = valid_text(fmt::format("{}", fmt::join(words, " ")).substr(0, kMaxReasonBytes));
  return fmt::format("HTTP status {}{}{}", reply.status, reason.empty() ? "" : ": ", reason);
}

}  // namespace

bool has_words(const Json& value) { return value.is_string() && !trim(value.get_ref<const std::string&>()).empty(); }

Chat::Chat(Endpoint endpoint, fs::path cache) : endpoint_(std::move(endpoint)), cache_(std::move(cache)) {
  // The address appears in messages, so it may hold no secret.
  if (endpoint_.url.size() > 2000 || !std::regex_match(endpoint_.url, std::regex(R"(https?://[^\s@?#]+)")))
    throw InputError(
        "--endpoint: must be an http or https address without a password or query; a key goes in "
        "VITREO_API_KEY");
  endpoint_.url = std::regex_replace(endpoint_.url, std::regex("(/chat/completions)?/*$"), "") + "/chat/completions";
  if (const char* key = std::getenv("VITREO_API_KEY")) key_ = trim(key);
  if (std::ranges::any_of(key_, [](unsigned char c) { return std::isgraph(c) == 0; }))
    throw InputError("VITREO_API_KEY: has a space or another character that no key has");
}

std::string Chat::without_key(std::string text) const {
  for (size_t at = 0; key_.size() >= kShortestKey && (at = text.find(key_, at)) != std::string::npos; at += 3)
    text.replace(at, key_.size(), "***");
  return text;
}

void Chat::hold_all_for(double seconds) {
  if (seconds > kLongestPauseS)
    throw Failure("{}: asks for a pause of {}; run the command again then", endpoint_.url, spell_duration(seconds));
  const auto until = Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
  for (auto known = quiet_until_.load(); known < until && !quiet_until_.compare_exchange_weak(known, until);) continue;
}

Chat::Answer Chat::post(const std::string& body) {
  std::string trouble;
  for (int tries = 0; tries < kTriesForAnswer; ++tries) {
    while (Clock::now() < quiet_until_.load()) std::this_thread::sleep_until(quiet_until_.load());
    const HttpReply reply = http_post_json({endpoint_.url, key_}, body, endpoint_.timeout_s, kLongestReplyBytes);
    trouble = describe_reply_error(reply, key_);
    if (reply.status / 100 == 2) return {Answer::given, without_key(content_of(reply.body))};
    if (reply.status == 429 && reply.complaint.contains("insufficient_quota"))
      throw Failure("{}: the account's quota is used up; run the command again once it has more", endpoint_.url);
    if (reply.status == 400 || reply.status == 413 || reply.status == 422) return {Answer::turned_down, trouble};
    if (reply.status != 0 && reply.status != 408 && reply.status != 429 && reply.status < 500) {
      throw InputError("{}: refuses the request ({}); check the address, --model and VITREO_API_KEY", endpoint_.url,
                       trouble);
    }
    // Rate limits count by the minute, which these pauses together outlast.
    const double pause_s = kFirstPauseS * std::pow(reply.status == 429 && reply.retry_after_s == 0 ? 6 : 2, tries);
    if (reply.retry_after_s > 0 || tries + 1 < kTriesForAnswer) hold_all_for(std::max(reply.retry_after_s, pause_s));
  }
  return {Answer::none, trouble};
}

std::optional<Json> Chat::ask(const std::string& task, const Json& material, const Check& check) {
  static const Json tasks = yaml_asset("narration/requests.yaml");
  const std::string system = tasks.at("all").get<std::string>() + tasks.at(task).get<std::string>();
  const std::string body =
      Json{{"model", endpoint_.model},
           {"messages", {{{"role", "system"}, {"content", system}}, {{"role", "user"}, {"content", material.dump(1)}}}}}
          .dump();
  const fs::path kept = cache_ / (sha256(endpoint_.url + body) + ".json");
  if (Json object = fs::exists(kept) ? parse_shallow(read_bytes(kept)) : Json(); passes(object, check)) return object;

  std::string trouble = "the reply was not of the form asked for";
  for (int tries = 0; tries < kTriesForSense; ++tries) {
    const Answer answer = post(body);
    if (answer.kind != Answer::none) {
      unanswered_in_a_row_ = 0;
    } else if (++unanswered_in_a_row_ >= kMostUnanswered) {
      throw Failure("{}: does not answer ({}); run the command again to go on", endpoint_.url, answer.text);
    }
    if (answer.kind != Answer::given) {
      trouble = answer.text;
      break;
    }
    Json object = object_in(answer.text);
    if (!passes(object, check)) continue;
    fs::create_directories(cache_);
    const FileLock one_writer(cache_ / ".lock");
    write_json(kept, object);
    return object;
  }
  ++failures_;
  log("{}: one request failed ({})", endpoint_.url, trouble);
  return std::nullopt;
}

}  // namespace vitreo
