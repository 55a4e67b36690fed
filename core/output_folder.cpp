#include "core/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <regex>

#include "core/error.h"
#include "core/ranks.h"

namespace vitreo {
namespace {

constexpr const char* kMarker = ".vitreo-job.json";
constexpr const char* kRelease = "vitreo_version";

void claim(const fs::path& folder, const Json& job, const std::string& adjustable) {
  const fs::path marker = folder / kMarker;
  if (fs::exists(marker)) {
    const Json earlier = read_json(marker);
    if (const Json release = earlier.contains(kRelease) ? earlier[kRelease] : Json();
        job.contains(kRelease) && release != job[kRelease]) {
      throw InputError("{}: was made by Vitreo {}, and only that release can go on with it; choose another --out",
                       folder, release.dump());
    }
    const Json changes = Json::diff(earlier, job);
    for (const Json& change : changes) {
      const std::string place = change["path"];
      if (place.empty() || !std::regex_match(place.substr(1), std::regex(adjustable))) {
        throw InputError("{}: was made with other settings ({} differs); choose another --out or delete it", folder,
                         place.empty() ? "all" : place.substr(1));
      }
    }
    if (!changes.empty()) write_json(marker, job);
    return;
  }
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path() != partial_path(marker)) {
      throw InputError("{}: holds files that this command did not make; choose another --out", folder);
    }
  }
  write_json(marker, job);
}

}  // namespace

OutputFolder::OutputFolder(fs::path path, const Json& job, Sharing sharing, const std::string& adjustable)
    : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw InputError("{}: cannot make this folder: {}", path_, error.message());
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw InputError("{}: {}", path_, std::strerror(errno));
  try {
    if (flock(lock_, sharing == Sharing::never ? LOCK_EX | LOCK_NB : LOCK_EX) != 0 && errno == EWOULDBLOCK) {
      throw InputError("{}: another Vitreo process is writing here", path_);
    }
    claim(path_, job, adjustable);
    if (sharing != Sharing::never) flock(lock_, LOCK_UN);
  } catch (...) {
    close(lock_);
    throw;
  }
}

OutputFolder::~OutputFolder() { close(lock_); }

bool OutputFolder::is_at(const fs::path& path) { return fs::exists(path / kMarker); }

std::unique_ptr<OutputFolder> claim_for_all_ranks(const fs::path& path, const Json& job, OutputFolder::Sharing sharing,
                                                  const std::string& adjustable) {
  const std::vector<std::string> jobs = ranks::gather(sha256(job.dump()) + path.string());
  if (std::ranges::count(jobs, jobs[0]) != ranks::get_world_size())
    throw InputError("{}: all ranks must be given the same command", path);
  auto folder = ranks::on_first<OutputFolder>(path, job, sharing, adjustable);
  if (!OutputFolder::is_at(path)) throw InputError("{}: must be on a disk that all ranks share", path);
  return folder;
}

}  // namespace vitreo
