#include "core/sealed_json.h"

#include "core/error.h"

namespace vitreo {

void write_sealed_json(const fs::path& path, int version, const Json& contents) {
  Json sealed = {{"format_version", version}};
  sealed.update(contents);
  sealed["checksum"] = sha256(sealed.dump());
  write_json(path, sealed);
}

Json read_sealed_json(const fs::path& path, int version, std::string_view kind, Seal seal) {
  Json contents = read_json(path);
  if (contents.contains("format_version") && contents["format_version"] != version) {
    throw InputError("{}: has format {}, and this Vitreo reads format {}; upgrade Vitreo", path,
                     contents["format_version"].dump(), version);
  }
  if (!contents.contains("format_version") || (seal == Seal::required && !contents.contains("checksum")))
    throw InputError("{}: is not {}", path, kind);
  const Json checksum = contents.value("checksum", Json());
  if (contents.erase("checksum") > 0 && checksum != sha256(contents.dump()))
    throw InputError("{}: has been altered (its checksum differs)", path);
  return contents;
}

}  // namespace vitreo
