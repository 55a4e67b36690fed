#include "sim/surgery/words/story.h"

#include <fmt/ranges.h>

#include "sim/surgery/words/grammar.h"

namespace vitreo {
namespace {

constexpr double kWordsPerSecond = 2.9;
constexpr double kStaleAfterS = 1.5;

std::string counted(long count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class Storyteller {
 public:
  explicit Storyteller(const Episode& episode)
      : episode_(episode),
        scene_(episode.model->scene),
        random_(episode.model->key.child("timing")),
        grammar_(name_of(scene_.surgeon.speaker), episode.model->key.child("words")) {
    const std::array<std::string, 4> dyes = {"brilliant blue", "indocyanine green", "trypan blue", "triamcinolone"};
    grammar_.facts = {{"side", name_of(scene_.eye.side)},
                      {"gauge", std::to_string(scene_.instruments.gauge)},
                      {"dye", dyes.at(static_cast<size_t>(scene_.instruments.dye))},
                      {"lamp", scene_.light.source == LightSource::chandelier ? "chandelier" : "light pipe"}};
  }

  std::vector<Cue> narration() {
    std::vector<Moment> moments = action_moments();
    for (const Event& event : episode_.events) {
      // Nobody remarks on an accident before it happens.
      moments.push_back({event.time_s + 0.2 + std::max(scene_.surgeon.narration_lag_s, 0.0F),
                         "event_" + name_of(event.kind), event.membrane});
    }
    for (double time_s = random_.uniform(5, 25); time_s < end_s(); time_s += random_.uniform(15, 40))
      moments.push_back({time_s, "aside", {}});
    std::ranges::stable_sort(moments, {}, &Moment::time_s);

    std::vector<Cue> cues;
    for (const Moment& moment : moments) {
      const double start_s = std::max({moment.time_s, 0.0, cues.empty() ? 0 : cues.back().end_s + 0.15});
      const bool first = cues.empty() && scene_.surgeon.talkativeness > 0;
      if (start_s >= end_s() - 0.01 || start_s > std::max(moment.time_s, 0.0) + kStaleAfterS ||
          !grammar_.has_rule(moment.rule))
        continue;
      if (!random_.chance(scene_.surgeon.talkativeness) && !first) continue;
      grammar_.facts["membrane"] = moment.membrane ? '{' + name_of(*moment.membrane) + '}' : "membrane";
      grammar_.facts["remark"] = '{' + moment.rule + '}';
      std::string text = grammar_.say("{sentence}");
      const double length_s = static_cast<double>(split(text, " ").size()) / kWordsPerSecond;
      cues.push_back({rounded_s(start_s), rounded_s(std::min(start_s + length_s, end_s())), std::move(text)});
    }
    return cues;
  }

  std::vector<Keystep> keysteps() {
    std::vector<Keystep> steps;
    for (size_t first = 0, end = 0; first < episode_.frames.size(); first = end) {
      const std::string step = step_at(first);
      while (end < episode_.frames.size() && step_at(end) == step) ++end;
      const auto phase = episode_.frames[first].command.phase;
      const std::vector<std::string> deeds = deeds_in(first, end);
      const std::string text =
          grammar_.say("{keystep_" + step + '}' + (deeds.empty() ? "." : ": " + listed(deeds) + '.'));
      steps.push_back({rounded_s(time_of(first)), rounded_s(time_of(end)), phase ? name_of(*phase) : "", text});
    }
    return steps;
  }

  std::string abstract() {
    grammar_.facts["finding"] = scene_.eye.erm_stage == 0
                                    ? "no epiretinal membrane"
                                    : fmt::format("a stage {} epiretinal membrane", scene_.eye.erm_stage);
    const std::vector<std::string> deeds = deeds_in(0, episode_.frames.size());
    std::string text = "{abstract_" + name_of(scene_.procedure.kind) + "}.";
    if (!deeds.empty()) text += " In this video " + listed(deeds) + '.';
    return grammar_.say(text);
  }

 private:
  struct Moment {
    double time_s;
    std::string rule;
    std::optional<Membrane> membrane;
  };

  double time_of(size_t frame) const { return static_cast<double>(frame) / scene_.procedure.fps; }
  double end_s() const { return time_of(episode_.frames.size()); }

  std::string step_at(size_t frame) const {
    const Command& command = episode_.frames[frame].command;
    if (command.phase) return name_of(*command.phase);
    if (!command.instrument) return "survey";
    const bool entering = command.action == Action::advance || command.action == Action::inject;
    return entering ? name_of(command.action) : "position";
  }

  /// The start of each phase and action, and now and then while one goes on.
  std::vector<Moment> action_moments() {
    std::vector<Moment> moments;
    double last_s = 0;
    for (size_t frame = 0; frame < episode_.frames.size(); ++frame) {
      const Snapshot& snapshot = episode_.frames[frame];
      const bool new_step = frame == 0 || step_at(frame) != step_at(frame - 1);
      const bool new_action = frame == 0 || snapshot.command.action != episode_.frames[frame - 1].command.action;
      if (!new_step && !new_action && time_of(frame) < last_s + 3) continue;
      last_s = time_of(frame);
      const std::string rule =
          new_step && random_.chance(0.5F) ? "step_" + step_at(frame) : "action_" + name_of(snapshot.command.action);
      moments.push_back({last_s + scene_.surgeon.narration_lag_s + random_.normal(0, 0.3F),
                         grammar_.has_rule(rule) || !new_step ? rule : "step_" + step_at(frame), snapshot.held});
    }
    return moments;
  }

  /// What is done and what happens in some frames, as clauses.
  std::vector<std::string> deeds_in(size_t first, size_t end) const {
    std::vector<std::string> deeds;
    for (size_t frame = first; frame < end; ++frame) {
      const std::string rule = "deed_" + name_of(episode_.frames[frame].command.action);
      if (grammar_.has_rule(rule) && !std::ranges::contains(deeds, '{' + rule + '}')) deeds.push_back('{' + rule + '}');
    }
    const auto count = [&](EventKind kind) {
      return std::ranges::count_if(episode_.events, [&](const Event& event) {
        return event.kind == kind && event.time_s >= time_of(first) && event.time_s < time_of(end);
      });
    };
    const auto tell = [&](EventKind kind, std::string_view one, std::string_view many) {
      if (count(kind) > 0) deeds.push_back(counted(count(kind), one, many));
    };
    tell(EventKind::grasp, "grasp takes hold", "grasps take hold");
    tell(EventKind::miss, "grasp misses", "grasps miss");
    tell(EventKind::tear, "flap tears", "flaps tear");
    tell(EventKind::retinal_touch, "touch presses the retina hard", "touches press the retina hard");
    tell(EventKind::bleed, "small bleed appears", "small bleeds appear");
    for (size_t sheet = 0; sheet < names_of<Membrane>().size(); ++sheet) {
      const float share = episode_.frames[end - 1].peeled_share.at(sheet);
      if (share > episode_.frames[first].peeled_share.at(sheet)) {
        deeds.push_back(
            fmt::format("{:.0f}% of the central {{{}}} is off by the end", 100 * share, names_of<Membrane>()[sheet]));
      }
    }
    return deeds;
  }

  const Episode& episode_;
  const Scene& scene_;
  Random random_;
  Grammar grammar_;
};

}  // namespace

void tell_story(Episode& episode) {
  Storyteller teller(episode);
  episode.sequence.narration = teller.narration();
  episode.sequence.keysteps = teller.keysteps();
  episode.sequence.abstract = teller.abstract();
}

}  // namespace vitreo
