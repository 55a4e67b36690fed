#include "data/remote/hub.h"

#include <atomic>

#include "tests/support/loopback_server.h"
#include "tests/support/scratch.h"

namespace vitreo {
namespace {

/// A hub with one model, owner/model, that has one file, weights.bin.
class Hub : public testing::Test {
 protected:
  Hub() {
    for (int i = 0; i < 1000; ++i) weights += std::to_string(i);
    setenv("HF_ENDPOINT", server.url.c_str(), 1);
    setenv("HF_HOME", scratch.path().c_str(), 1);
    for (const char* name : {"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"}) unsetenv(name);
  }

  std::string answer(const std::string& request) {
    ++requests;
    const auto head = [&](int status, size_t bytes) {
      return fmt::format("HTTP/1.1 {} -\r\nX-Repo-Commit: {}\r\nETag: \"{}\"\r\nContent-Length: {}\r\n\r\n", status,
                         commit, sha256(weights), bytes);
    };
    if (!request.contains(" /owner/model/")) return head(401, 0);
    if (!request.contains("/weights.bin ")) return head(404, 0);
    if (request.starts_with("HEAD")) return head(200, weights.size());
    const size_t range = request.find("Range: bytes=");
    const size_t first = range == std::string::npos || ignores_ranges ? 0 : std::stoul(request.substr(range + 13));
    std::string body = weights.substr(first, most_bytes);
    if (damages) body[0] = '?';
    bytes_sent += body.size();
    return head(first > 0 ? 206 : 200, weights.size() - first) + body;
  }

  std::string weights;
  const std::string commit = std::string(40, 'c');
  std::atomic<size_t> most_bytes = SIZE_MAX, bytes_sent = 0, requests = 0;
  std::atomic<bool> ignores_ranges = false, damages = false;
  Scratch scratch;
  LoopbackServer server{[this](const std::string& request) { return answer(request); }};
};

TEST_F(Hub, FilesGoWhereHuggingFaceKeepsThemAndThenNeedNoNetwork) {
  const ModelFiles files("owner/model");
  EXPECT_EQ(files.get("weights.bin"), scratch / "hub/models--owner--model/snapshots" / commit / "weights.bin");
  EXPECT_FALSE(files.find("config.json"));
  requests = 0;
  EXPECT_EQ(read_bytes(files.get("weights.bin")), weights);
  EXPECT_THAT(refusal([&] { files.get("config.json"); }), HasSubstr("has no config.json"));
  setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_THAT(refusal([&] { files.get("other.json"); }), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_EQ(files.find_any({"other.json", "weights.bin"}), files.get("weights.bin"));
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, OfflineAnOptionalFileThatIsNotInTheSnapshotIsAbsent) {
  scratch.write("hub/models--owner--model/refs/main", commit);
  const fs::path config = scratch.write("hub/models--owner--model/snapshots/" + commit + "/config.json", "{}");
  setenv("HF_HUB_OFFLINE", "1", 1);
  const ModelFiles files("owner/model");
  EXPECT_EQ(files.find("config.json"), config);
  EXPECT_FALSE(files.find("tokenizer_config.json"));
  EXPECT_THAT(refusal([&] { files.find_any({"weights.bin"}); }), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_THAT(refusal([&] { ModelFiles("owner/uncached").find("config.json"); }), HasSubstr("HF_HUB_OFFLINE"));
  EXPECT_EQ(requests, 0);
}

TEST_F(Hub, ADownloadThatIsCutShortGoesOn) {
  most_bytes = 600;
  EXPECT_THAT([] { ModelFiles("owner/model").get("weights.bin"); },
              testing::ThrowsMessage<Failure>(HasSubstr("weights.bin: the download was cut short")));
  EXPECT_EQ(read_bytes(ModelFiles("owner/model").get("weights.bin")), weights);
  EXPECT_EQ(bytes_sent, weights.size());
}

TEST_F(Hub, AServerThatIgnoresRangesOrDamagesTheFileIsNoticed) {
  damages = true;
  EXPECT_THROW(ModelFiles("owner/model").get("weights.bin"), Failure);
  damages = false;
  ignores_ranges = true;
  most_bytes = 600;
  EXPECT_THROW(ModelFiles("owner/model").get("weights.bin"), Failure);
  most_bytes = SIZE_MAX;
  EXPECT_EQ(read_bytes(ModelFiles("owner/model").get("weights.bin")), weights);
}

TEST_F(Hub, FoldersWorkAndBadNamesAreRefused) {
  const fs::path file = scratch.write("mine/config.json", "{}");
  EXPECT_EQ(ModelFiles(scratch / "mine").get("config.json"), file);
  EXPECT_THAT(refusal([&] { ModelFiles(scratch / "mine").get("../x"); }), HasSubstr("outside"));
  EXPECT_THAT(refusal([&] { ModelFiles("../gone").get("x"); }), HasSubstr("neither a folder"));
  EXPECT_EQ(requests, 0);
  EXPECT_THAT(refusal([&] { ModelFiles("owner/typo").get("x"); }), HasSubstr("check the name"));
}

}  // namespace
}  // namespace vitreo
