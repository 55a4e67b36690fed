#include "data/questions/anthology.h"

#include <set>

#include "core/error.h"
#include "data/dataset/dataset.h"
#include "data/video/video_files.h"

namespace vitreo {
namespace {

constexpr const char* kDetail = "instructions";

size_t index_of(const SampleSource& dataset, const fs::path& folder) {
  for (size_t index = 0; index < dataset.size(); ++index) {
    if (dataset.id(index) == folder.filename()) return index;
  }
  throw InputError("{}: its dataset has no such sequence", folder);
}

void adopt_descriptions(Sequence& sequence, const std::vector<Instruction>& instructions) {
  for (const Instruction& instruction : instructions) {
    if (instruction.tag == kWholeVideoTag) sequence.abstract = instruction.answer;
    if (instruction.tag == kClipTag && instruction.clip)
      sequence.keysteps.push_back({instruction.clip->start_s, instruction.clip->end_s, "", instruction.answer});
  }
  std::ranges::stable_sort(sequence.keysteps, {}, &Keystep::start_s);
}

}  // namespace

bool Anthology::is_at(const fs::path& path) {
  return lower(path.extension().string()) == ".json" && !fs::is_directory(path);
}

Anthology::Anthology(std::vector<InstructedVideo> videos, const Sampling& sampling)
    : videos_(std::move(videos)), members_(videos_.size()) {
  find_members(sampling);
  metadata_ = members_.at(0).source->get_metadata();
  Json contents;
  std::set<const SampleSource*> seen;
  std::set<std::string> ids;
  for (size_t i = 0; i < size(); ++i) {
    Member& member = members_[i];
    member.id = member.source->id(member.index);
    while (!ids.insert(member.id).second) member.id += fmt::format("-{}", i);
    contents.push_back({member.id, eye_id(i), videos_[i].instructions, role(i) ? name_of(*role(i)) : ""});
    if (!seen.insert(member.source.get()).second) continue;
    const Json about = member.source->get_metadata();
    if (member.source->is_simulated() != members_[0].source->is_simulated())
      throw InputError("{} and {}: real and simulated videos need files of their own", videos_[0].video,
                       videos_[i].video);
    contents.push_back(about.at("contents_sha256"));
    for (const Json& phase : about.at("phases")) {
      if (!std::ranges::contains(metadata_["phases"], phase)) metadata_["phases"].push_back(phase);
    }
  }
  metadata_["contents_sha256"] = sha256(contents.dump());
}

void Anthology::find_members(const Sampling& sampling) {
  std::map<fs::path, std::shared_ptr<Dataset>> datasets;
  std::vector<fs::path> files;
  for (size_t i = 0; i < size(); ++i) {
    const fs::path& video = videos_[i].video;
    if (!fs::exists(video)) throw InputError("{}: no such video", video);
    if (!fs::is_directory(video)) {
      members_[i].index = files.size();
      files.push_back(video);
      continue;
    }
    const fs::path sequence = fs::canonical(video);
    const fs::path folder = sequence.parent_path().parent_path();
    if (!Dataset::is_at(folder)) throw InputError("{}: is neither a video nor a folder DATA/sequences/ID", video);
    if (!datasets[folder]) datasets[folder] = std::make_shared<Dataset>(folder);
    members_[i] = {datasets[folder], index_of(*datasets[folder], sequence)};
  }
  const auto loose = files.empty() ? nullptr : std::make_shared<VideoFiles>(std::move(files), sampling);
  for (Member& member : members_) {
    if (!member.source) member.source = loose;
  }
}

std::string Anthology::eye_id(size_t sequence) const {
  return members_.at(sequence).source->eye_id(members_[sequence].index);
}

std::shared_ptr<const Sequence> Anthology::get_sequence_info(size_t sequence) {
  return sequences_.get(sequence, [&] {
    Sequence described = *members_.at(sequence).source->get_sequence_info(members_[sequence].index);
    described.id = id(sequence);
    std::vector<Instruction> instructions = videos_[sequence].instructions;
    for (Instruction& instruction : instructions) {
      if (instruction.clip) instruction.clip = instruction.clip->within(length_s(described), videos_[sequence].video);
    }
    if (described.keysteps.empty() && described.abstract.empty()) adopt_descriptions(described, instructions);
    described.details[kDetail] = instructions;
    return described;
  });
}

Batch Anthology::read(std::span<const FrameRef> frames, std::span<const Stream> streams) {
  std::map<SampleSource*, std::vector<size_t>> slots_of;
  for (size_t slot = 0; slot < frames.size(); ++slot)
    slots_of[members_.at(frames[slot].sequence).source.get()].push_back(slot);
  Batch batch;
  for (const auto& [source, slots] : slots_of) {
    std::vector<FrameRef> own;
    for (const size_t slot : slots) own.push_back({members_[frames[slot].sequence].index, frames[slot].frame});
    if (slots_of.size() == 1) return source->read(own, streams);
    for (const auto& [stream, images] : source->read(own, streams)) {
      add_to_batch(batch, stream, images.shape, frames.size());
      for (size_t i = 0; i < slots.size(); ++i)
        std::ranges::copy(images.frame(i), batch.at(stream).frame(slots[i]).begin());
    }
  }
  return batch;
}

std::optional<std::vector<Instruction>> recorded_instructions(const Sequence& sequence) {
  if (!sequence.details.contains(kDetail)) return std::nullopt;
  return sequence.details[kDetail].get<std::vector<Instruction>>();
}

}  // namespace vitreo
