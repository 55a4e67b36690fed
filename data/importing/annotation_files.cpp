#include "data/importing/annotation_files.h"

#include <ranges>
#include <regex>

#include "core/error.h"
#include "core/output_folder.h"
#include "data/annotations/narration.h"

namespace vitreo {
namespace {

struct Convention {
  std::string_view words;       ///< That may precede or follow a video's name in a file's.
  std::string_view extensions;  ///< Best first: Whisper writes one transcript in several formats.
};

const Convention& convention_of(AnnotationKind kind) {
  static const std::map<AnnotationKind, Convention> conventions = {
      {AnnotationKind::phases,
       {"phase phases annotation annotations label labels chapters gt",
        ".csv .tsv .txt .xlsx .xlsm .xls .ods .json .eaf"}},
      {AnnotationKind::keysteps, {"keystep keysteps steps chapters", ".csv .tsv .txt .xlsx .xlsm .xls .ods"}},
      {AnnotationKind::narration,
       {"narration transcript subtitles captions wav mp3 m4a", ".vtt .srt .json .csv .tsv .xlsx .xls .ods"}},
      {AnnotationKind::abstract,
       {"abstract abstracts summary description", ".txt .md .description .csv .tsv .xlsx .xls .ods"}}};
  return conventions.at(kind);
}

std::optional<int> rank_of_format(const fs::path& file, AnnotationKind kind) {
  const auto extensions = split(convention_of(kind).extensions, " ");
  const auto found = std::ranges::find(extensions, lower(file.extension().string()));
  if (found == extensions.end() || file.filename().string().find_first_of(".~") == 0) return std::nullopt;
  return found - extensions.begin();
}

/// "en-US" in "peel.en-US", or nothing.
std::string language_in(const fs::path& stem) {
  static const std::regex tag(R"(\.[a-z]{2,3}([-_][a-z0-9]{2,12}){0,2})");
  const std::string extension = lower(stem.extension().string());
  return std::regex_match(extension, tag) ? extension.substr(1) : "";
}

}  // namespace

std::string_view get_file_affixes(AnnotationKind kind) { return convention_of(kind).words; }

AnnotationFiles::AnnotationFiles(AnnotationKind kind, const NameIndex& names, std::string_view language,
                                 ColumnOverrides columns)
    : kind_(kind), names_(&names), language_(lower(language)), columns_(std::move(columns)) {}

bool AnnotationFiles::add_by_name(const fs::path& file, bool allows_other_affix) {
  // A file that is marked as another kind of annotation is never taken.
  std::string excluded_affixes = "tool tools instrument instruments";
  for (const std::string& name : names_of<AnnotationKind>())
    excluded_affixes += fmt::format(" {}", get_file_affixes(*from_name<AnnotationKind>(name)));
  const auto find = [&](const fs::path& stem, bool allows_other) {
    const auto found = names_->find_file(file.parent_path(), stem, get_file_affixes(kind_), excluded_affixes);
    return found && (allows_other || found->kind != NameIndex::MatchKind::with_other_affix) ? found : std::nullopt;
  };
  auto match = find(file.stem(), false);
  const std::string language = match || kind_ != AnnotationKind::narration ? "" : language_in(file.stem());
  if (!match) match = find(language.empty() ? file.stem() : file.stem().stem(), allows_other_affix);
  if (!match) return false;
  const bool is_wanted = !language_.empty() && language.substr(0, language.find_first_of("-_")) == language_;
  const int language_rank = language == language_ ? 0 : is_wanted ? 1 : language.empty() ? 2 : 3;
  candidates_[match->video].push_back({file,
                                       {match->kind == NameIndex::MatchKind::with_other_affix ? 2 : 0, language_rank,
                                        static_cast<int>(match->kind), rank_of_format(file, kind_).value_or(0)}});
  return true;
}

bool AnnotationFiles::add_by_rows(const fs::path& file) {
  if (kind_ == AnnotationKind::narration && is_transcript_file(file)) return false;
  const auto sheet = std::make_shared<const AnnotationFile>(file, kind_, columns_);
  if (sheet->list_videos() == std::vector<std::string>{""}) return false;
  for (const std::string& spelling : sheet->list_videos()) {
    const auto video = names_->find(spelling);
    if (!video) {
      unmatched_.push_back(spelling);
      continue;
    }
    std::vector<Candidate>& candidates = candidates_[*video];
    if (candidates.empty() || candidates.back().sheet != sheet) candidates.push_back({file, {1}, sheet});
    candidates.back().spellings.push_back(spelling);
  }
  return true;
}

void AnnotationFiles::add_file(const fs::path& file) {
  if (add_by_rows(file) || add_by_name(file, true)) return;
  if (names_->videos() > 1) {
    throw InputError("{}: does not say which video it is about; name it after one ({}), or give it a `video` column",
                     file, names_->examples());
  }
  candidates_[0].push_back({file});
}

void AnnotationFiles::add_folder(const fs::path& folder) {
  std::set<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.') || OutputFolder::is_at(entry->path()))
      entry.disable_recursion_pending();
    if (entry->is_regular_file() && rank_of_format(entry->path(), kind_)) files.insert(entry->path());
  }
  for (const fs::path& file : files) {
    if (add_by_name(file, false)) continue;
    std::string cause;
    try {
      if (add_by_rows(file)) continue;
    } catch (const InputError& error) {
      cause = fmt::format(" ({})", error.what());
    }
    if (!add_by_name(file, true)) unmatched_.push_back(file.lexically_relative(folder).string() + cause);
  }
}

void AnnotationFiles::add(const fs::path& path) {
  if (!fs::exists(path)) throw InputError("--{}: {}: no such file or folder", name_of(kind_), path);
  if (fs::is_directory(path)) {
    add_folder(path);
  } else {
    add_file(path);
  }
  if (!candidates_.empty()) return;
  throw InputError("--{}: {} names none of the videos ({}){}{}", name_of(kind_), path, names_->examples(),
                   unmatched_.empty() ? "" : "; it has ", fmt::join(unmatched_ | std::views::take(3), ", "));
}

void AnnotationFiles::add_subtitles_in(const fs::path& folder) {
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder.empty() ? "." : folder), {})) {
    if (is_transcript_file(file) && lower(file.extension().string()) != ".json" && rank_of_format(file, kind_))
      add_by_name(folder / file.filename(), false);
  }
}

AnnotationTrack AnnotationFiles::read(const Candidate& candidate, size_t video) const {
  if (kind_ == AnnotationKind::narration && is_transcript_file(candidate.path)) return read_transcript(candidate.path);
  const auto sheet =
      candidate.sheet ? candidate.sheet : std::make_shared<const AnnotationFile>(candidate.path, kind_, columns_);
  std::vector<std::string> spellings = candidate.sheet ? candidate.spellings : sheet->list_videos();
  if (!candidate.sheet && spellings.size() > 1)
    std::erase_if(spellings, [&](const std::string& name) { return names_->find(name) != video; });
  if (spellings.empty()) return {candidate.path, kind_};
  AnnotationTrack track = sheet->read(spellings[0]);
  for (const std::string& spelling : spellings | std::views::drop(1)) {
    AnnotationTrack part = sheet->read(spelling);
    if (part.unit != TimeUnit::unstated) track.unit = part.unit;
    track.entries.append_range(part.entries);
  }
  return track;
}

std::optional<AnnotationTrack> AnnotationFiles::read(size_t video) const {
  const auto found = candidates_.find(video);
  if (found == candidates_.end()) return std::nullopt;
  std::vector<Candidate> ranked = found->second;
  std::ranges::stable_sort(ranked, {}, &Candidate::rank);
  if (ranked.size() > 1 && ranked[0].rank == ranked[1].rank &&
      read_bytes(ranked[0].path) != read_bytes(ranked[1].path)) {
    throw InputError("{} and {} both hold the {} of one video; {}", ranked[0].path, ranked[1].path, name_of(kind_),
                     kind_ == AnnotationKind::narration ? "choose with --language, or move one away" : "move one away");
  }
  return read(ranked[0], video);
}

}  // namespace vitreo
