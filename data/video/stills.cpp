#include "data/video/stills.h"

#include <charconv>

#include "core/error.h"
#include "core/text.h"
#include "data/video/video_reader.h"

namespace vitreo {

int64_t Stills::stride() const {
  std::vector<int64_t> steps;
  for (auto file = files.begin(); file != files.end() && std::next(file) != files.end(); ++file) {
    steps.push_back(std::next(file)->first - file->first);
  }
  std::ranges::sort(steps);
  return steps.empty() ? 1 : steps[(steps.size() - 1) / 2];
}

double Stills::duration_s() const {
  return (static_cast<double>(files.rbegin()->first - files.begin()->first) + static_cast<double>(stride())) / fps;
}

std::vector<int64_t> Stills::sampled(double rate) const {
  const double length_s = duration_s();
  check_length(folder, length_s);
  std::vector<int64_t> numbers;
  for (double k = 0; k == 0 || k / rate < length_s - 1e-9; ++k) {
    const int64_t due = files.begin()->first + static_cast<int64_t>(k / rate * fps + 1e-6);
    numbers.push_back(std::prev(files.upper_bound(due))->first);
  }
  return numbers;
}

std::optional<int64_t> number_in(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  name = name.substr(0, name.find_last_of(kDigits) + 1);
  name.remove_prefix(name.find_last_not_of(kDigits) + 1);
  int64_t number = 0;
  if (name.size() > 18 || std::from_chars(name.begin(), name.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

bool is_numbered_picture(const fs::path& path) {
  static const auto extensions = split(".png .jpg .jpeg .bmp .tif .tiff .webp", " ");
  const std::string stem = path.stem().string();
  return std::ranges::contains(extensions, lower(path.extension().string())) && !stem.starts_with('.') &&
         number_in(stem);
}

Stills list_stills(const fs::path& folder, double fps) {
  Stills stills{folder, {}, fps};
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!is_numbered_picture(entry.path())) continue;
    const auto [other, is_new] = stills.files.try_emplace(*number_in(entry.path().stem().string()), entry.path());
    if (!is_new) {
      throw InputError("{}: {} and {} both end in the number {}, so their order is unclear", folder,
                       other->second.filename(), entry.path().filename(), other->first);
    }
  }
  if (stills.files.empty()) throw InputError("{}: holds no numbered pictures", folder);
  return stills;
}

}  // namespace vitreo
