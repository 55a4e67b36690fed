#include "app/commands/import/summary.h"

#include "core/error.h"

namespace vitreo {
namespace {

std::string counted(size_t count, std::string_view noun) {
  return count == 0 ? "" : fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void ImportSummary::add(const ImportedVideo& video, Change change) {
  const Sequence& sequence = video.sequence;
  const std::vector<std::string> phases = sequence.labels.texts("phase");
  for (const std::string& phase : phases) seconds_by_phase_[phase] += 1 / sequence.fps;
  ++count_;

  const std::string& name = video.recording.microscope.name;
  videos_ += fmt::format("{}{} ({}): {}, {}", name, name == sequence.id ? "" : " as " + sequence.id, name_of(change),
                         spell_duration(sequence.details.at("duration_s")), counted(sequence.frames(), "frame"));
  for (const auto& [stream, shape] : sequence.streams)
    videos_ += fmt::format(", {} {}x{}", name_of(stream), shape.width, shape.height);
  videos_ += '\n';
  const size_t labelled = phases.size() - std::ranges::count(phases, "");
  const std::map<AnnotationKind, std::string> amounts = {
      {AnnotationKind::phases, labelled == 0 ? "" : fmt::format("{} of {} frames", labelled, phases.size())},
      {AnnotationKind::keysteps, counted(sequence.keysteps.size(), "keystep")},
      {AnnotationKind::narration, counted(sequence.narration.size(), "cue")},
      {AnnotationKind::abstract, counted(split(sequence.abstract, " ").size(), "word")}};
  for (const auto& [kind, amount] : amounts) {
    if (amount.empty()) ++lacking_[kind];
    if (video.sources.contains(kind))
      videos_ +=
          fmt::format("  {:10} {}, {}\n", name_of(kind), amount.empty() ? "none" : amount, video.sources.at(kind));
  }
  for (const std::string& note : video.notes) videos_ += fmt::format("  {:10} {}\n", "note", note);
}

std::string ImportSummary::text(const fs::path& dataset, const Json& manifest) const {
  if (manifest.is_null()) return notes_;
  std::string text = fmt::format("{}{}{}: {}\n", videos_, videos_.empty() ? "" : "\n", dataset,
                                 counted(manifest.at("sequences").size(), "video"));
  const auto add_line = [&](const std::string& phase, const std::string& title) {
    if (seconds_by_phase_.contains(phase))
      text += fmt::format("  {:>12}  {}\n", spell_duration(seconds_by_phase_.at(phase)), title);
  };
  for (const std::string phase : manifest.at("phases")) add_line(phase, phase);
  add_line("", "(unlabelled)");
  for (const auto& [kind, count] : lacking_)
    text += fmt::format("Without {}: {} of {}\n", name_of(kind), count, counted(count_, "video"));
  return text + notes_;
}

}  // namespace vitreo
