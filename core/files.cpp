#include "core/files.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <simdutf.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "core/error.h"
#include "core/json_limits.h"

namespace vitreo {
namespace {

std::ifstream open_file(const fs::path& path) {
  if (fs::is_directory(path)) throw InputError("{}: is a folder, not a file", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("{}: {}", path, std::strerror(errno));
  return file;
}

class Sha256 {
 public:
  Sha256() { EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr); }
  void add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }
  std::string hex() {
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

template <class Use>
void for_each_block(const fs::path& path, const Use& use) {
  std::ifstream file = open_file(path);
  std::string block(size_t{1} << 16U, '\0');
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    use(std::string_view(block.data(), static_cast<size_t>(file.gcount())));
  }
  if (file.bad()) throw Failure("{}: {}", path, std::strerror(errno));
}

}  // namespace

std::string read_bytes(const fs::path& path, size_t limit_bytes) {
  const auto check = [&](size_t size) {
    if (size > limit_bytes) throw InputError("{}: is larger than the limit of {} MiB", path, limit_bytes >> 20U);
  };
  const size_t expected = fs::is_regular_file(path) ? fs::file_size(path) : 0;
  check(expected);
  std::string bytes;
  bytes.reserve(expected + 64);  // a reader may add a little
  for_each_block(path, [&](std::string_view block) { check(bytes.append(block).size()); });
  return bytes;
}

std::string read_text(const fs::path& path, size_t limit_bytes) {
  std::string text = read_bytes(path, limit_bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (!simdutf::validate_utf8(text.data(), text.size()) || text.contains('\0')) {
    const simdutf::encoding_type bom = simdutf::BOM::check_bom(text.data(), text.size());
    if (bom != simdutf::unspecified) {
      throw InputError("{0}: is {1}, not UTF-8 text; convert it with: iconv -f {1} -t UTF-8 IN > OUT", path,
                       bom == simdutf::UTF16_LE || bom == simdutf::UTF16_BE ? "UTF-16" : "UTF-32");
    }
    throw InputError("{}: is not UTF-8 text; {}", path,
                     text.contains('\0') ? "it has NUL bytes, as a binary file or UTF-16 does; save it as UTF-8"
                                         : "if it is Windows-1252, convert it with: iconv -f CP1252 -t UTF-8 IN > OUT");
  }
  return text;
}

Json read_json(const fs::path& path) {
  const std::string text = read_text(path);
  check_json_limits(text, path);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw InputError("{}: is not valid JSON at byte {}", path, error.byte);
  } catch (const Json::out_of_range&) {
    throw InputError("{}: has a number that is too large", path);
  }
}

fs::path partial_path(const fs::path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".partial");
}

void publish(const fs::path& partial, const fs::path& path) {
  const int descriptor = open(partial.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw Failure("{}: cannot write: {}", path, std::strerror(error));
  fs::rename(partial, path);
}

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path partial = partial_path(path);
  std::ofstream file(partial, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    const std::string cause = std::strerror(errno);
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw Failure("{}: cannot write: {}", path, cause);
  }
  publish(partial, path);
}

void write_json(const fs::path& path, const Json& value) { write_file(path, value.dump(2) + '\n'); }

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.hex();
}

std::string sha256_of_file(const fs::path& path) {
  Sha256 hash;
  for_each_block(path, [&](std::string_view block) { hash.add(block); });
  return hash.hex();
}

}  // namespace vitreo
