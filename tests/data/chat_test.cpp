#include "data/remote/chat.h"

#include "core/log.h"
#include "tests/support/chat_server.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

const std::string kGood = chat_reply(R"({"text": "fine"})");

/// A service that gives the `script`'s replies in turn, and then the last for ever. An empty one is never sent.
class Chatting : public testing::Test {
 protected:
  Chatting() { setenv("VITREO_API_KEY", "sk-secret-1234", 1); }
  ~Chatting() override { unsetenv("VITREO_API_KEY"); }

  std::optional<Json> ask(const std::string& narration = "words") {
    if (!chat) chat.emplace(Endpoint{server.url + "/v1/", "some-model", 0.3}, scratch / "replies");
    return chat->ask("correct", {{"narration", narration}},
                     [](const Json& reply) { return has_words(reply.at("text")); });
  }

  Scratch scratch;
  std::vector<std::string> script;
  std::vector<std::string> requests;
  std::optional<Chat> chat;
  LoopbackServer server{[this](const std::string& request) {
    requests.push_back(request);
    const std::string& reply = script[std::min(requests.size(), script.size()) - 1];
    if (reply.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(450));
    return reply;
  }};
};

TEST_F(Chatting, SendsTheKeyAndModelAndNeverAsksTwice) {
  script = {chat_reply("<think>{}</think>Here:\n```json\n{\"text\": \"you sent sk-secret-1234\"}\n```")};
  EXPECT_EQ(ask(), Json({{"text", "you sent ***"}}));
  chat.reset();
  EXPECT_EQ(ask(), Json({{"text", "you sent ***"}}));
  ASSERT_EQ(requests.size(), 1);
  for (const char* part :
       {"POST /v1/chat/completions ", "Authorization: Bearer sk-secret-1234", R"("model":"some-model")"})
    EXPECT_THAT(requests[0], HasSubstr(part));
  for (const auto& [file, checksum] : contents_of(scratch.path()))
    EXPECT_THAT(read_bytes(scratch / file), testing::Not(HasSubstr("secret")));
}

TEST_F(Chatting, WaitsAsLongAsALimitSaysAndOutlastsASlowOrBrokenService) {
  script = {http_reply(429, "", "Retry-After: 2\r\n"), "", http_reply(503, "busy"), kGood};
  const Stopwatch watch;
  EXPECT_TRUE(ask());
  EXPECT_EQ(requests.size(), 4);
  // The service's pause, the time-out, and two pauses of our own.
  EXPECT_GE(watch.seconds(), 2 + 0.3 + 0.5 + 1);
}

TEST_F(Chatting, NonsenseIsAskedAgainThenCountedAndNeverKept) {
  script = {http_reply(200, "<html>"),
            chat_reply("} no {"),
            chat_reply(R"({"text": 5})"),
            chat_reply(R"({"text": "cut"})", "length"),
            chat_reply("{\"text\":" + std::string(100000, '[') + '}'),
            kGood};
  EXPECT_FALSE(ask());
  EXPECT_EQ(chat.value().failures(), 1);
  EXPECT_EQ(ask(), Json({{"text", "fine"}}));
  EXPECT_EQ(requests.size(), 6);
}

TEST_F(Chatting, WhatCannotSucceedIsNotSentAgain) {
  script = {http_reply(400, "too long"), http_reply(429, R"({"error": {"code": "insufficient_quota"}})")};
  EXPECT_FALSE(ask());
  EXPECT_THAT([&] { ask(); }, testing::ThrowsMessage<Failure>(HasSubstr("quota is used up")));
  EXPECT_EQ(requests.size(), 2);
}

TEST_F(Chatting, ARejectedRequestShowsItsReasonWithoutTheKey) {
  const std::map<std::string, std::string> reasons = {
      {R"({"error": {"message": "The context is\ntoo long.", "code": 400}})", "400: The context is too long.)"},
      {R"([{"error": {"message": "Unknown model"}}])", "400: Unknown model)"},
      {R"({"object": "error", "message": "No chat template"})", "400: No chat template)"},
      {R"({"detail": "Bad key sk-secret-1234, or sk-se***1234"})", "400: Bad key *** or ***)"},
      {"plain \xFFtext", "400: plain text)"}};
  for (const auto& [body, expected] : reasons) {
    script = {http_reply(400, body)};
    testing::internal::CaptureStderr();
    EXPECT_FALSE(ask());
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(expected));
  }
}

TEST_F(Chatting, ARefusalOrRedirectStopsAtOnceWithoutTheKey) {
  for (const int status : {401, 404, 307}) {
    script = {http_reply(status, "wrong key sk-secret-1234", "Location: " + server.url + "/elsewhere\r\n")};
    requests.clear();
    const std::string message = refusal([&] { ask(); });
    EXPECT_THAT(message, HasSubstr(std::to_string(status)));
    EXPECT_THAT(message, testing::Not(HasSubstr("secret")));
    EXPECT_EQ(requests.size(), 1);
  }
  script = {http_reply(429, "", "Retry-After: 7200\r\n")};
  EXPECT_THROW(ask(), Failure);
  for (const char* url : {"localhost:80", "http://me:secret@localhost/v1", "http://localhost/v1?key=secret"}) {
    EXPECT_THAT(refusal([&] { Chat({url, "m"}, scratch.path()); }),
                testing::AllOf(HasSubstr("--endpoint"), testing::Not(HasSubstr("secret"))));
  }
}

}  // namespace
}  // namespace vitreo
