#include "data/remote/hub.h"

#include <cstring>
#include <fstream>
#include <regex>
#include <set>

#include "core/error.h"
#include "core/file_lock.h"
#include "core/log.h"
#include "core/text.h"
#include "data/remote/http.h"

namespace vitreo {
namespace {

constexpr int kTries = 3;
constexpr size_t kSha256Digits = 64;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::string(trim(value)) : otherwise;
}

fs::path path_variable(const char* name, const std::string& otherwise) {
  const std::string path = variable(name, otherwise);
  return path.starts_with("~/") ? variable("HOME") + path.substr(1) : path;
}

fs::path hub_home() {
  return path_variable("HF_HOME", variable("XDG_CACHE_HOME", variable("HOME") + "/.cache") + "/huggingface");
}

std::string first_line(const fs::path& file) { return fs::exists(file) ? std::string(trim(read_text(file))) : ""; }

/// A checksum or commit from a reply's header. It becomes a file's name, so it must be nothing but hexadecimal digits.
std::string digest_in(const HttpReply& reply, std::initializer_list<const char*> headers) {
  static const std::regex digest(R"re((?:W/)?"?([0-9a-f]{40,64})"?)re");
  for (const char* header : headers) {
    std::smatch match;
    const auto found = reply.headers.find(header);
    if (found != reply.headers.end() && std::regex_match(found->second, match, digest)) return match[1];
  }
  return "";
}

/// Adds to `partial` what it lacks. Returns why that failed, or nothing.
std::string fetch_rest(HttpRequest request, const fs::path& partial, size_t bytes, const std::string& title) {
  std::ofstream file(partial, std::ios::binary | std::ios::app);
  if (!file) throw Failure("{}: cannot write: {}", partial, std::strerror(errno));
  size_t done = request.first_byte = fs::file_size(partial);
  if (done >= bytes) return "";
  Progress progress(title, (bytes >> 20U) + 1, "MiB", done >> 20U);
  request.receive = [&](long status, std::string_view piece) {
    // A server may ignore the range and send the whole file.
    if (status == 200 && std::exchange(request.first_byte, 0) > 0) fs::resize_file(partial, done = 0);
    if (!(file << piece).flush()) throw Failure("{}: cannot write: {}", partial, std::strerror(errno));
    progress.advance(((done + piece.size()) >> 20U) - (done >> 20U));
    done += piece.size();
  };
  const HttpReply reply = http_get(request);
  if (done >= bytes) return "";
  return reply.status == 0 ? reply.error : fmt::format("HTTP status {}", reply.status);
}

void fetch_blob(const HttpRequest& request, const fs::path& blob, size_t bytes, const std::string& title) {
  const fs::path partial = blob.string() + ".incomplete";
  for (int tries = 1;; ++tries) {
    const std::string trouble = fetch_rest(request, partial, bytes, "Downloading " + title);
    if (trouble.empty()) break;
    if (tries == kTries)
      throw Failure("{}: the download was cut short ({}); run the command again to go on", title, trouble);
  }
  const std::string etag = blob.filename();
  if (fs::file_size(partial) != bytes || (etag.size() == kSha256Digits && sha256_of_file(partial) != etag)) {
    fs::remove(partial);
    throw Failure("{}: the download is damaged (its checksum differs); run the command again", title);
  }
  publish(partial, blob);
}

}  // namespace

ModelFiles::ModelFiles(std::string name_or_folder) : name_(std::move(name_or_folder)) {
  if (fs::is_directory(name_)) return;
  if (name_.size() > 200 || !std::regex_match(name_, std::regex(R"((\w[\w.-]*/)?\w[\w.-]*)")))
    throw InputError("{}: is neither a folder nor a Hugging Face name such as owner/model", name_);
  repository_ = path_variable("HF_HUB_CACHE", hub_home() / "hub") /
                ("models--" + std::regex_replace(name_, std::regex("/"), "--"));
}

std::string ModelFiles::commit() const { return repository_.empty() ? "" : first_line(repository_ / "refs/main"); }

fs::path ModelFiles::place_of(const std::string& file) const {
  const fs::path relative = fs::path(file).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
    throw InputError("{}: {:?} would lie outside the model's folder", name_, file);
  return repository_.empty() ? fs::path(name_) / file : repository_ / "snapshots" / commit() / file;
}

std::optional<fs::path> ModelFiles::find_file(const std::string& file, bool is_optional) const {
  if (fs::path path = place_of(file); fs::exists(path)) return path;
  const std::string cached = commit();
  if (repository_.empty() || fs::exists(repository_ / ".no_exist" / cached / file)) return std::nullopt;
  if (!std::set<std::string>{"1", "on", "yes", "true"}.contains(lower(variable("HF_HUB_OFFLINE"))))
    return download(file, cached.empty() ? "main" : cached);
  // `hf download` does not record which files a repository lacks.
  if (is_optional && !cached.empty()) return std::nullopt;
  throw InputError("{}: {} is not in {}, and HF_HUB_OFFLINE is set", name_, file, repository_.parent_path());
}

std::optional<fs::path> ModelFiles::find(const std::string& file) const { return find_file(file, true); }

std::optional<fs::path> ModelFiles::find_any(const std::vector<std::string>& files) const {
  for (const std::string& file : files) {
    if (fs::path path = place_of(file); fs::exists(path)) return path;
  }
  for (const std::string& file : files) {
    if (auto path = find_file(file, false)) return path;
  }
  return std::nullopt;
}

fs::path ModelFiles::get(const std::string& file) const {
  if (const auto path = find_file(file, false)) return *path;
  throw InputError("{}: has no {}", name_, file);
}

std::optional<fs::path> ModelFiles::download(const std::string& file, const std::string& revision) const {
  const std::string endpoint =
      std::regex_replace(variable("HF_ENDPOINT", "https://huggingface.co"), std::regex("/+$"), "");
  const HttpRequest request{fmt::format("{}/{}/resolve/{}/{}", endpoint, name_, revision, file),
                            variable("HF_TOKEN", first_line(path_variable("HF_TOKEN_PATH", hub_home() / "token")))};
  HttpReply head = http_get(request);
  if (head.status == 0) {
    throw Failure("{}: cannot reach {} ({}); {}", name_, endpoint, head.error,
                  revision == "main" ? "download the model elsewhere and name its folder instead"
                                     : "set HF_HUB_OFFLINE=1 to use only its cached files");
  }
  // For a large file, the hub says all before it redirects to a store, which need not answer a HEAD request.
  if (head.headers.contains("x-linked-size")) head.status = 200;
  const std::string commit = revision == "main" ? digest_in(head, {"x-repo-commit"}) : revision;
  const auto place_for = [&](const fs::path& path) {
    fs::create_directories(path.parent_path());
    return path;
  };
  if (head.status == 429 || head.status >= 500)
    throw Failure("{}: {} is busy or down (HTTP status {}); run the command again later", name_, endpoint, head.status);
  if (head.status == 404 && head.headers["x-error-code"] != "RepoNotFound") {
    if (!commit.empty()) std::ofstream(place_for(repository_ / ".no_exist" / commit / file)).close();
    return std::nullopt;
  }
  if (head.status == 401 || head.status == 403 || head.status == 404) {
    throw InputError(
        "{}: is no folder here, and {} refuses it (HTTP status {}); check the name, set HF_TOKEN if the model is "
        "gated, or name a folder that holds it",
        name_, endpoint, head.status);
  }
  const std::string etag = digest_in(head, {"x-linked-etag", "etag"});
  const auto bytes =
      parse_number(head.headers[head.headers.contains("x-linked-size") ? "x-linked-size" : "content-length"]);
  if (head.status != 200 || commit.empty() || etag.empty() || !bytes || *bytes < 0)
    throw Failure("{}: {} does not answer as a model hub does (HTTP status {})", name_, endpoint, head.status);

  // huggingface_hub takes this lock too.
  const FileLock lock(place_for(repository_.parent_path() / ".locks" / repository_.filename() / (etag + ".lock")));
  const fs::path blob = place_for(repository_ / "blobs" / etag);
  if (!fs::exists(blob)) fetch_blob(request, blob, static_cast<size_t>(*bytes), name_ + '/' + file);
  fs::path link = place_for(repository_ / "snapshots" / commit / file);
  if (!fs::is_symlink(link)) fs::create_symlink(blob.lexically_relative(link.parent_path()), link);
  if (revision == "main") write_file(place_for(repository_ / "refs/main"), commit);
  return link;
}

}  // namespace vitreo
