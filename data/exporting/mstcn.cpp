#include "core/error.h"
#include "core/log.h"
#include "data/exporting/exports.h"

namespace vitreo {
namespace {

constexpr size_t kFramesAtOnce = 32;

/// MS-TCN's files are split at white space, and its scorer leaves this label out of the segments.
std::string word_for(std::string phase) {
  std::ranges::replace_if(phase, [](unsigned char c) { return c <= ' '; }, '_');
  return phase.empty() ? "background" : phase;
}

/// NumPy's format, for [feature, frame]. In Fortran's order, the frames simply follow each other.
std::string features_file(SampleSource& source, size_t index, size_t frames, const FrameFeatures& features) {
  std::string values;
  for (size_t first = 0; first < frames; first += kFramesAtOnce) {
    const Batch batch =
        source.read(frame_range(index, first, std::min(first + kFramesAtOnce, frames)), std::array{Stream::microscope});
    for (const std::vector<float>& frame : features(batch))
      values.append(reinterpret_cast<const char*>(frame.data()), frame.size() * sizeof(float));
  }
  constexpr char kHeaderBytes = 118;
  const std::string about = fmt::format("{{'descr': '<f4', 'fortran_order': True, 'shape': ({}, {})}}",
                                        values.size() / sizeof(float) / frames, frames);
  return fmt::format("{}NUMPY\x01{}{}{}{:<{}}\n", '\x93', '\0', kHeaderBytes, '\0', about, kHeaderBytes - 1) + values;
}

}  // namespace

void export_mstcn(SampleSource& source, const FrameFeatures& features, const std::vector<Fold>& folds,
                  const fs::path& folder) {
  for (const char* name : {"features", "groundTruth", "splits"}) fs::create_directories(folder / name);
  std::map<std::string, std::string> phase_of;
  std::string mapping;
  const auto enlist = [&](const std::string& phase) {
    const auto [known, is_new] = phase_of.try_emplace(word_for(phase), phase);
    if (known->second != phase)
      throw InputError("the phases {:?} and {:?} would both be {}", known->second, phase, known->first);
    if (is_new) mapping += fmt::format("{} {}\n", phase_of.size() - 1, known->first);
    return known->first;
  };
  for (const Json& phase : Json(source.get_metadata().at("phases"))) enlist(phase);

  Progress progress("Exporting", source.size(), "sequences");
  for (size_t index = 0; index < source.size(); ++index) {
    const auto sequence = source.get_sequence_info(index);
    std::string lines;
    for (const std::string& phase : sequence->labels.texts("phase")) lines += enlist(phase) + '\n';
    write_file(folder / "groundTruth" / (sequence->id + ".txt"), lines);
    if (const fs::path file = folder / "features" / (sequence->id + ".npy"); !fs::exists(file))
      write_file(file, features_file(source, index, sequence->frames(), features));
    progress.advance();
  }
  for (size_t i = 0; i < folds.size(); ++i) {
    for (const auto& [side, indices] : {std::pair("train", &folds[i].train), std::pair("test", &folds[i].test)}) {
      std::string bundle;
      for (const size_t index : *indices) bundle += source.id(index) + ".txt\n";
      write_file(folder / "splits" / fmt::format("{}.split{}.bundle", side, i + 1), bundle);
    }
  }
  write_file(folder / "mapping.txt", mapping);
}

}  // namespace vitreo
