#include "sim/surgery/words/facts.h"

#include <fmt/format.h>

#include "core/settings/config.h"
#include "core/text.h"
#include "sim/surgery/words/grammar.h"

namespace vitreo {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kNotVisible = "Not visible.";
constexpr std::array kCounts = {"None.", "One.", "Two.", "Three.", "Four or more."};
/// Those that an operation, or its edit, may leave out.
const Names kOptionalActions = {"attach_infusion", "inspect", "scrape", "laser", "exchange"};

void add_once(Names& names, std::string_view name) {
  if (!name.empty() && !std::ranges::contains(names, name)) names.emplace_back(name);
}

std::string step_word(const std::string& phase, size_t which) { return question_words()["steps"].at(phase).at(which); }

/// What the frames of a keystep, or of the whole video, hold.
struct Scenery {
  Scenery(const Sequence& sequence, TimeSpan span) {
    const LabelTable& labels = sequence.labels;
    const auto end = std::min<size_t>(std::llround(span.end_s * sequence.fps), sequence.frames());
    for (auto frame = static_cast<size_t>(std::llround(span.start_s * sequence.fps)); frame < end; ++frame) {
      const std::string_view action = labels.text("action", frame);
      if (question_words()["events"].contains(action)) add_once(actions, action);
      add_once(instruments, with_spaces(action == "insert_trocar" ? "trocar" : labels.text("instrument", frame)));
      closest_um = std::fmin(closest_um, labels.number("distance_um", frame));
    }
    for (const Json& event : sequence.details.at("events")) {
      if (event["time_s"] >= span.start_s && event["time_s"] < span.end_s) ++events[event["kind"]];
    }
  }

  bool shows(std::string_view action) const { return std::ranges::contains(actions, action); }

  std::string deeds() const {
    Names clauses;
    for (const std::string& action : actions) clauses.push_back(question_words()["events"][action][0]);
    return clauses.empty() ? "no step is carried out" : listed(clauses);
  }

  std::string closest() const {
    if (std::isnan(closest_um)) return kNotVisible;
    if (closest_um < 100) return "Within 0.1 mm.";
    return closest_um < 1000 ? "Within 1 mm." : "Over 1 mm away.";
  }

  std::string advice() const {
    for (const auto& [event, words] : question_words()["advice"].items()) {
      if (events.contains(event)) return words;
    }
    return "No fault is seen.";
  }

  Names actions, instruments;
  std::map<std::string, size_t> events;
  double closest_um = kMissing;
};

class Examiner {
 public:
  explicit Examiner(const Sequence& sequence)
      : sequence_(sequence),
        dye_(question_words()["dyes"].at(sequence.details.at("settings").at("instruments.dye").get<std::string>())) {
    for (const Keystep& step : sequence.keysteps) clips_.emplace_back(sequence, TimeSpan{step.start_s, step.end_s});
  }

  std::vector<Fact> facts() {
    examine_video();
    for (size_t i = 0; i < clips_.size(); ++i) {
      place_ = {.clip = TimeSpan{sequence_.keysteps[i].start_s, sequence_.keysteps[i].end_s}};
      for (const std::string& action : clips_[i].actions) {
        if (std::ranges::count_if(clips_, [&](const Scenery& clip) { return clip.shows(action); }) == 1)
          place_.landmarks.push_back(action);
      }
      examine_clip(i);
      if (!sequence_.keysteps[i].phase.empty()) examine_step(i);
    }
    return facts_;
  }

 private:
  void add(const char* kind, const std::string& answer, const std::string& subject = "") {
    facts_.push_back({kind, subject, capitalised(answer), place_.clip, place_.landmarks});
  }

  void add_happenings(const Scenery& scenery) {
    for (const std::string& action : kOptionalActions) add("happens", scenery.shows(action) ? "Yes." : "No.", action);
  }

  void examine_video() {
    const Scenery whole(sequence_, {0, length_s(sequence_)});
    Names steps;
    for (const Keystep& step : sequence_.keysteps) {
      if (!step.phase.empty()) steps.push_back(step_word(step.phase, 0));
    }
    add("summary", (steps.empty() ? whole.deeds() : listed(steps)) + '.');
    if (whole.shows("stain")) add("dye", dye_ + '.');
    add_happenings(whole);
  }

  void examine_clip(size_t i) {
    const Scenery& clip = clips_[i];
    add("summary", clip.deeds() + '.');
    add("instruments", clip.instruments.empty() ? "None." : listed(clip.instruments) + '.');
    add("closest", clip.closest());
    add_happenings(clip);
  }

  void examine_step(size_t i) {
    const Scenery& clip = clips_[i];
    const std::vector<Keystep>& steps = sequence_.keysteps;
    add("purpose", step_word(steps[i].phase, 1) + '.');
    add("prerequisites", i == 0 ? kNotVisible : step_word(steps[i - 1].phase, 0) + '.');
    add("plan", i + 1 == steps.size()
                    ? kNotVisible
                    : fmt::format("{}, {}.", step_word(steps[i + 1].phase, 0), step_word(steps[i + 1].phase, 1)));
    if (clip.shows("stain")) add("dye", dye_ + '.');
    if (steps[i].phase == name_of(Phase::anterior_preparation)) add("dye", kNotVisible);
    if (steps[i].phase != name_of(Phase::membrane_peeling)) return add("tear", kNotVisible);
    add("tear", clip.events.contains("tear") ? "Yes." : "No.");
    add("grasps",
        kCounts.at(clip.events.contains("grasp") ? std::min(clip.events.at("grasp"), kCounts.size() - 1) : 0));
    add("notice", clip.advice());
  }

  const Sequence& sequence_;
  std::string dye_;
  std::vector<Scenery> clips_;
  Fact place_;
  std::vector<Fact> facts_;
};

}  // namespace

const Json& question_words() {
  static const Json words = yaml_asset("narration/questions.yaml");
  return words;
}

std::vector<Fact> facts_about(const Sequence& sequence) { return Examiner(sequence).facts(); }

}  // namespace vitreo
