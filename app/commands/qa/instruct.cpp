#include "app/commands/qa/instruct.h"

#include "app/commands/qa/clip_filter.h"
#include "app/commands/qa/lessons.h"
#include "app/sources/split.h"
#include "core/error.h"
#include "core/file_lock.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/dataset/dataset.h"
#include "data/dataset/format.h"
#include "data/questions/anthology.h"
#include "data/questions/knowledge.h"

namespace vitreo {
namespace {

/// The file to write. A hidden folder beside it holds the endpoint's replies, and a receipt that tells our own file
/// from one that was edited or made otherwise.
class Destination {
 public:
  Destination(const fs::path& file, Json job) : file_(file), folder_(notes_folder(file)), job_(std::move(job)) {
    if (fs::exists(file) && (fs::is_directory(file) || !fs::exists(receipt_for(sha256_of_file(file)))))
      throw InputError("{}: was edited, or made with other settings or by something else; choose another --out", file);
  }

  fs::path replies() const { return folder_ / "replies"; }

  void write(const std::string& text) const {
    fs::create_directories(folder_);
    const FileLock one_writer(folder_ / "lock");
    write_file(receipt_for(sha256(text)), "");
    write_file(file_, text);
  }

 private:
  fs::path receipt_for(const std::string& checksum) const { return folder_ / sha256(job_.dump() + checksum); }

  fs::path file_, folder_;
  Json job_;
};

InstructedVideo entry_for(const DatasetSubset& dataset, size_t index, std::optional<Role> role,
                          std::vector<Instruction> instructions) {
  return {dataset_format::sequence_folder(dataset.name, dataset.source->id(index)), role, std::move(instructions)};
}

/// Held-out eyes get held-out wordings.
std::vector<InstructedVideo> about_simulation(const InstructOptions& options, size_t sequences) {
  if (!options.endpoint.url.empty() || !options.filter.empty())
    throw InputError("{}: is simulated, so its answers are exact and need no --endpoint or --filter", options.data);
  SplitRules rules{draw_settings<Recipe>({}, Key()).data, options.seed, {}, {}, {}};
  rules.data.test_share = static_cast<float>(options.test_share.value_or(sequences > 1 ? rules.data.test_share : 0));
  const Split split = open_splits({options.data}, rules)[0];
  std::vector<InstructedVideo> videos;
  for (const auto& [side, role, wordings] : {std::tuple(&split.train, Role::train, Wordings::training),
                                             std::tuple(&split.test, Role::test, Wordings::held_out)}) {
    for (Lesson& lesson : lessons_about(*side->source, side->indices, wordings, options.seed))
      videos.push_back(entry_for(*side, lesson.index, role, std::move(lesson.instructions)));
  }
  return videos;
}

std::vector<InstructedVideo> about_real_videos(const InstructOptions& options, const DatasetSubset& dataset,
                                               Chat* chat) {
  if (options.test_share) throw InputError("--test-share: is for simulated data; `train` splits real videos itself");
  if (chat == nullptr)
    log("Without --endpoint, the abstracts and keysteps become descriptions, and there are no questions.");
  const std::vector<std::vector<Keystep>> clips = surgical_clips(dataset, options.filter);
  std::vector<InstructedVideo> videos;
  Progress progress("Instructing", clips.size(), "videos");
  prefetch_ordered(
      0, clips.size(), options.endpoint.at_once - 1,
      [&](size_t index) {
        const auto sequence = dataset.source->get_sequence_info(index);
        return chat != nullptr ? written_instructions(*sequence, clips[index], *chat)
                               : plain_descriptions(*sequence, clips[index]);
      },
      [&](size_t index, std::vector<Instruction> instructions) {
        if (instructions.empty()) log("{}: has no abstract and no clip to ask about", dataset.source->id(index));
        videos.push_back(entry_for(dataset, index, std::nullopt, std::move(instructions)));
        progress.advance();
      });
  return videos;
}

}  // namespace

std::string instruct(const InstructOptions& options) {
  if (!Anthology::is_at(options.out)) throw InputError("{}: must be a file whose name ends in .json", options.out);
  if (!Dataset::is_at(options.data))
    throw InputError("{}: is no dataset; `import` or `generate` makes one", options.data);
  const DatasetSubset dataset = open_dataset(options.data);
  const Destination out(
      options.out, {dataset.source->get_metadata()["contents_sha256"], options.seed, options.test_share.value_or(-1),
                    options.filter.string(), options.endpoint.url, options.endpoint.model});
  std::optional<Chat> chat;
  if (!options.endpoint.url.empty()) chat.emplace(options.endpoint, out.replies());
  const std::vector<InstructedVideo> videos = dataset.source->has_events()
                                                  ? about_simulation(options, dataset.indices.size())
                                                  : about_real_videos(options, dataset, chat ? &*chat : nullptr);
  size_t records = 0;
  for (const InstructedVideo& video : videos) records += video.instructions.size();
  if (records == 0)
    throw InputError("{}: has nothing to ask about; import it with --keysteps or --phases", options.data);
  out.write(spell_instructions(videos, options.out));
  if (chat && chat->failures() > 0) {
    throw Failure("{}: has {} records, but {} request(s) failed; run the command again to ask for only those",
                  options.out, records, chat->failures());
  }
  return fmt::format("{}: {} records about {} videos", options.out, records, videos.size());
}

}  // namespace vitreo
