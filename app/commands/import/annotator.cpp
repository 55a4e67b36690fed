#include "app/commands/import/annotator.h"

#include <numeric>
#include <ranges>

#include "core/error.h"
#include "data/annotations/keysteps.h"
#include "data/annotations/narration.h"
#include "data/dataset/format.h"
#include "data/importing/fido.h"
#include "data/subtitles.h"
#include "data/video/subtitle_track.h"
#include "data/video/video_reader.h"

namespace vitreo {
namespace {

AnnotationTrack read_draft(const Draft& draft, AnnotationKind kind) {
  return kind == AnnotationKind::narration ? read_transcript(draft.path())
                                           : AnnotationFile(draft.path(), kind).read("");
}

LabelTable frame_table(size_t frames, double fps, const std::vector<std::string>& phases) {
  std::vector<double> numbers(frames);
  std::iota(numbers.begin(), numbers.end(), 0);
  LabelTable labels;
  labels.add("frame", numbers, 0);
  for (double& number : numbers) number /= fps;
  labels.add("time_s", std::move(numbers), 4);
  labels.add("phase", phases);
  return labels;
}

/// Keysteps without a phase take the one at their middle.
void complete(std::vector<Keystep>& keysteps, const std::vector<std::string>& phases, double fps) {
  std::erase_if(keysteps, [](const Keystep& step) { return step.text.empty() && step.phase.empty(); });
  for (Keystep& step : keysteps) {
    const auto middle = static_cast<size_t>((step.start_s + step.end_s) / 2 * fps);
    if (step.phase.empty()) step.phase = phases[std::min(middle, phases.size() - 1)];
    if (step.text.empty()) step.text = phase_in_words(step.phase);
  }
}

VideoClock make_clock(const Footage& footage, const Pictures& pictures, double label_fps) {
  VideoClock clock{pictures.duration_s, pictures.native_fps, {}, label_fps};
  if (footage.layout != Layout::video) return clock;
  clock.frame_times_s = [&] {
    std::vector<double> times_s;
    for (const auto& [file, start_s] : std::views::zip(footage.list_files(), pictures.part_starts_s)) {
      for (const double time_s : frame_times_s(file)) times_s.push_back(start_s + time_s);
    }
    return times_s;
  };
  clock.get_start_timecode = [&] { return read_start_timecode(footage.path); };
  return clock;
}

/// Joins one track for each file of a video into a track on the whole video's clock.
AnnotationTrack join_tracks(std::vector<AnnotationTrack> parts, const std::vector<double>& part_starts_s) {
  AnnotationTrack joined{{}, AnnotationKind::narration, TimeUnit::seconds};
  for (auto [part, start_s] : std::views::zip(parts, part_starts_s)) {
    if (joined.entries.empty()) joined.path = part.path;
    for (AnnotationTrack::Entry& entry : part.entries) {
      entry.start = rounded_s(entry.start + start_s);
      entry.end = rounded_s(entry.end + start_s);
      joined.entries.push_back(std::move(entry));
    }
  }
  return joined;
}

std::string first_few(const auto& names) {
  constexpr size_t kShown = 6;
  return fmt::format("{}{}", fmt::join(names | std::views::take(kShown), ", "),
                     names.size() > kShown ? fmt::format(" and {} more", names.size() - kShown) : "");
}

}  // namespace

Annotator::Annotator(const ImportOptions& options, const NameIndex& names, const std::set<fs::path>& video_folders)
    : options_(&options),
      subtitles_(AnnotationKind::narration, names, options.speech.language),
      phase_names_(options.phase_map) {
  for (const auto& [kind, path] : options.annotations) {
    if (path.empty()) continue;
    const ColumnOverrides columns = kind == AnnotationKind::phases ? options.phase_columns : ColumnOverrides{};
    files_.try_emplace(kind, kind, names, options.speech.language, columns).first->second.add(path);
  }
  for (const fs::path& folder : video_folders) subtitles_.add_subtitles_in(folder);
  if (options.transcribe) transcriber_.emplace(options.speech);
}

std::map<AnnotationKind, AnnotationTrack> Annotator::read_tables(ImportedVideo& video,
                                                                 const ImportFolder& folder) const {
  std::map<AnnotationKind, AnnotationTrack> tables;
  for (const auto& [kind, files] : files_) {
    if (auto table = files.read(video.index)) tables[kind] = std::move(*table);
  }
  for (const AnnotationKind kind : {AnnotationKind::keysteps, AnnotationKind::narration}) {
    const Draft draft = folder.draft(video.sequence.id, kind);
    if (!draft.is_corrected()) continue;
    if (!tables.contains(kind)) {
      tables[kind] = read_draft(draft, kind);
    } else if (!fs::equivalent(tables[kind].path, draft.path())) {
      video.notes.push_back(
          fmt::format("your corrections in {} are kept, but --{} takes their place", draft.path(), name_of(kind)));
    }
  }
  return tables;
}

std::vector<AnnotationTrack> Annotator::read_subtitles_by_part(const Footage& footage) const {
  std::vector<AnnotationTrack> parts;
  if (footage.layout != Layout::video) return parts;
  const std::string& language = options_->speech.language;
  for (const fs::path& file : footage.list_files()) {
    std::optional<AnnotationTrack> track;
    if (!footage.later_parts.empty()) {
      NameIndex name;
      name.add_id(file.stem(), 0);
      AnnotationFiles beside(AnnotationKind::narration, name, language);
      beside.add_subtitles_in(file.parent_path());
      track = beside.read(0);
    }
    parts.push_back(track ? std::move(*track) : convert_captions(file, read_subtitle_track(file, language)));
  }
  if (std::ranges::all_of(parts, [](const AnnotationTrack& part) { return part.entries.empty(); })) parts.clear();
  return parts;
}

void Annotator::add_track(ImportedVideo& video, AnnotationTrack track, const VideoClock& clock,
                          std::optional<std::vector<Keystep>>& segments) {
  Sequence& sequence = video.sequence;
  const AnnotationKind kind = track.kind;
  std::string& source = video.sources[kind] = fmt::format("from {}", track.path);
  if (kind == AnnotationKind::abstract) {
    for (const auto& entry : track.entries) sequence.abstract += (sequence.abstract.empty() ? "" : " ") + entry.text;
    return;
  }
  video.notes.append_range(track.notes);
  const std::string columns = track.columns.empty() ? "" : ", columns " + track.columns;
  Aligned aligned = align(std::move(track), clock);
  source += ", read as " + aligned.reading + columns;
  if (aligned.dropped_count > 0)
    video.notes.push_back(
        fmt::format("cues that start after the video ends, and are dropped: {}", aligned.dropped_count));
  for (Keystep& span : aligned.spans) {
    if (kind != AnnotationKind::narration) {
      span.phase = phase_names_.name_for(span.phase);
    } else if (is_speech(span.text)) {
      sequence.narration.push_back({span.start_s, span.end_s, span.text});
    }
  }
  if (kind == AnnotationKind::phases) segments = aligned.spans;
  if (kind == AnnotationKind::keysteps) sequence.keysteps = aligned.spans;
}

void Annotator::transcribe(ImportedVideo& video, const ImportFolder& folder, const Pictures& pictures) {
  const double duration_s = pictures.duration_s;
  const SpeechOptions& speech = options_->speech;
  const fs::path model = speech.model;
  const std::string job = fmt::format("{} {} {} {}", video.recording.eye_id, model.filename(),
                                      fs::is_regular_file(model) ? fs::file_size(model) : 0, speech.language);
  const fs::path cached = folder.cache_file(sha256(job).substr(0, 16) + ".vtt");
  if (!fs::exists(cached)) {
    std::vector<Cue> cues;
    const std::vector<fs::path> files = video.recording.microscope.list_files();
    for (size_t part = 0; part < files.size(); ++part) {
      const double start_s = pictures.part_starts_s.at(part);
      const double end_s = part + 1 < files.size() ? pictures.part_starts_s.at(part + 1) : duration_s;
      for (const Cue& cue : transcriber_->transcribe(files[part], end_s - start_s))
        cues.push_back({start_s + cue.start_s, start_s + cue.end_s, cue.text});
    }
    write_file(cached, to_webvtt(cues));
  }
  video.sequence.narration = read_subtitles(cached);
  std::erase_if(video.sequence.narration, [&](const Cue& cue) { return cue.start_s >= duration_s; });
  if (video.sequence.narration.empty()) {
    video.sources[AnnotationKind::narration] = "no speech was heard";
    return;
  }
  const Draft draft = folder.draft(video.sequence.id, AnnotationKind::narration);
  draft.offer(to_webvtt(video.sequence.narration));
  video.sources[AnnotationKind::narration] = fmt::format("transcribed into {}", draft.path());
}

/// The phases of the frames: from `segments`, or else from the keysteps.
std::vector<std::string> Annotator::label(ImportedVideo& video, const std::optional<std::vector<Keystep>>& segments,
                                          size_t frames) const {
  const double fps = options_->sampling.fps;
  std::vector<Keystep> phased = video.sequence.keysteps;
  std::erase_if(phased, [](const Keystep& step) { return step.phase.empty(); });
  FramePhases phases = label_frames(segments.value_or(phased), frames, fps);
  if (phases.contested > 0)
    video.notes.push_back(fmt::format("frames where phases overlap, and the later one wins: {}", phases.contested));
  if (!segments && !phased.empty()) video.sources[AnnotationKind::phases] = "from the keysteps";
  const std::vector<std::string> of_keysteps = label_frames(phased, frames, fps).labels;
  size_t differing = 0;
  for (size_t i = 0; i < frames; ++i)
    differing += !of_keysteps[i].empty() && of_keysteps[i] != phases.labels[i] ? 1 : 0;
  if (differing > 0)
    video.notes.push_back(
        fmt::format("frames where the keysteps give another phase, and --phases wins: {}", differing));
  return std::move(phases.labels);
}

std::set<AnnotationKind> Annotator::get_requested_kinds() const {
  std::set<AnnotationKind> topics;
  for (const auto& [kind, files] : files_) topics.insert(kind);
  if (transcriber_) topics.insert(AnnotationKind::narration);
  return topics;
}

void Annotator::annotate(ImportedVideo& video, ImportFolder& folder) {
  // The files come first, so that a fault in one shows before the wait for the pictures.
  std::map<AnnotationKind, AnnotationTrack> tables = read_tables(video, folder);
  const Footage& footage = video.recording.microscope;
  std::vector<AnnotationTrack> subtitle_parts;
  if (!tables.contains(AnnotationKind::narration)) {
    if (!footage.later_parts.empty()) subtitle_parts = read_subtitles_by_part(footage);
    auto beside = subtitle_parts.empty() ? subtitles_.read(video.index) : std::nullopt;
    if (!beside && footage.later_parts.empty()) subtitle_parts = read_subtitles_by_part(footage);
    if (beside || !subtitle_parts.empty()) tables[AnnotationKind::narration] = beside.value_or(AnnotationTrack{});
  }
  const std::set<AnnotationKind> named = get_requested_kinds();
  std::set<AnnotationKind> given = named;
  for (const auto& [kind, table] : tables) given.insert(kind);
  folder.check_nothing_is_lost(video.recording, given);
  const Pictures pictures = folder.pictures_of(video.recording);
  video.notes.append_range(pictures.conversions);
  if (!subtitle_parts.empty())
    tables[AnnotationKind::narration] = join_tracks(std::move(subtitle_parts), pictures.part_starts_s);

  Sequence& sequence = video.sequence;
  std::optional<std::vector<Keystep>> segments;
  const VideoClock clock = make_clock(footage, pictures, options_->label_fps);
  for (auto& [kind, table] : tables) add_track(video, std::move(table), clock, segments);
  if (transcriber_ && !tables.contains(AnnotationKind::narration) && footage.layout == Layout::video)
    transcribe(video, folder, pictures);

  sequence.fps = options_->sampling.fps;
  const std::vector<std::string> phases = label(video, segments, pictures.frames);
  complete(sequence.keysteps, phases, sequence.fps);
  if (!tables.contains(AnnotationKind::keysteps))
    sequence.keysteps = draft_keysteps(phases, sequence.fps, sequence.narration);
  if (!tables.contains(AnnotationKind::keysteps) && !sequence.keysteps.empty()) {
    sequence.keysteps.back().end_s =
        std::min(sequence.keysteps.back().end_s, std::ceil(1000 * pictures.duration_s - 1e-3) / 1000);
    const Draft draft = folder.draft(sequence.id, AnnotationKind::keysteps);
    draft.offer(dataset_format::keysteps_csv(sequence.keysteps));
    video.sources[AnnotationKind::keysteps] = fmt::format("drafted into {}", draft.path());
  }
  sequence.eye_id = video.recording.eye_id;
  sequence.streams = pictures.streams;
  sequence.labels = frame_table(pictures.frames, sequence.fps, phases);
  sequence.details = {{"name", footage.name}, {"duration_s", pictures.duration_s}, {"native_fps", pictures.native_fps}};
  for (const AnnotationKind kind : named) {
    if (tables.contains(kind) || (kind == AnnotationKind::narration && !sequence.narration.empty()))
      sequence.details["annotated"].push_back(name_of(kind));
  }
  if (footage.layout == Layout::fido) add_fido_annotations(sequence, footage.path, pictures);
  for (const auto& [stream, shape] : sequence.streams) {
    if (stream == Stream::microscope) continue;
    const MediaOptions& media = options_->media;
    sequence.oct_um_per_row =
        std::isnan(media.oct_um_per_row) ? fido_um_per_row(footage.path, shape.height) : media.oct_um_per_row;
    if (!std::isnan(media.oct_um_per_column)) sequence.details["oct_um_per_column"] = media.oct_um_per_column;
  }
}

std::vector<std::string> Annotator::leftovers() const {
  std::vector<std::string> lines;
  for (const auto& [kind, files] : files_) {
    if (!files.unmatched().empty())
      lines.push_back(fmt::format("No video for these in --{}: {}", name_of(kind), first_few(files.unmatched())));
  }
  if (!phase_names_.unmapped().empty())
    lines.push_back("Not in --phase-map, so kept as written: " + first_few(phase_names_.unmapped()));
  return lines;
}

}  // namespace vitreo
