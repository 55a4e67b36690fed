#include "data/video/dicom.h"

#include <fstream>

#include "core/error.h"

namespace vitreo {

void check_is_not_dicom(const fs::path& path) {
  constexpr std::streamoff kPreambleBytes = 128;
  std::string signature(4, '\0');
  if (!fs::is_regular_file(path)) return;
  std::ifstream(path, std::ios::binary).seekg(kPreambleBytes).read(signature.data(), std::ssize(signature));
  if (signature != "DICM") return;
  throw InputError(
      "{}: is DICOM, which is not read; extract its frames with DCMTK (mkdir frames; dcm2img +Fa +on IN frames/f), "
      "and give that directory with --frames-fps",
      path);
}

}  // namespace vitreo
