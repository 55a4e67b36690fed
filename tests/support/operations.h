#pragma once

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>

#include "sim/surgery/episode.h"

// Checks on operations that work from their labels, as a user's would.
namespace vitreo {

inline vec3 point_in(const LabelTable& labels, const std::string& name, size_t frame) {
  return {labels.number(name + "_x_mm", frame), labels.number(name + "_y_mm", frame),
          labels.number(name + "_z_mm", frame)};
}

inline vec2 pixel_in(const LabelTable& labels, const std::string& name, size_t frame) {
  return {labels.number(name + "_x_px", frame), labels.number(name + "_y_px", frame)};
}

inline mat3 rotation_in(const LabelTable& labels, const std::string& name, size_t frame) {
  const auto part = [&](const char* suffix) { return static_cast<float>(labels.number(name + suffix, frame)); };
  return glm::mat3_cast(glm::quat(part("_qw"), part("_qx"), part("_qy"), part("_qz")));
}

/// A remark about an event needs one shortly before it, and one about an action needs that action close by.
inline std::string first_false_remark(const Episode& episode) {
  using Words = std::vector<std::string_view>;
  const std::map<EventKind, Words> of_events = {
      {EventKind::grasp, {"a grip on", "a fold of", "an edge of", "have caught", "have pinched", "have closed on"}},
      {EventKind::miss, {"missed", "caught nothing", "came up empty", "on nothing", "too high"}},
      {EventKind::tear, {" tore", "torn", "ripped"}},
      {EventKind::removal, {" is out"}},
      {EventKind::retinal_touch, {"harder than", "too firmly"}},
      {EventKind::bleed, {"bleed", "haemorrhage"}}};
  const std::map<Action, Words> of_actions = {{Action::laser, {"laser"}},
                                              {Action::exchange, {"fluid-air", "drain"}},
                                              {Action::scrape, {"scraper"}},
                                              {Action::indent, {"indent", "depress"}},
                                              {Action::stain, {"billows", "puff"}}};
  const Sequence& sequence = episode.sequence;
  for (const Cue& cue : sequence.narration) {
    const auto says = [&](const Words& words) {
      return std::ranges::any_of(words, [&](auto word) { return lower(cue.text).contains(word); });
    };
    for (const auto& [kind, words] : of_events) {
      const auto explains = [&](const Event& event) {
        return event.kind == kind && event.time_s < cue.start_s && event.time_s > cue.start_s - 4;
      };
      if (says(words) && std::ranges::none_of(episode.events, explains)) return cue.text;
    }
    for (const auto& [action, words] : of_actions) {
      bool shown = false;
      for (size_t frame = 0; frame < sequence.frames(); ++frame) {
        shown |= episode.frames[frame].command.action == action &&
                 std::abs(static_cast<double>(frame) / sequence.fps - cue.start_s) < 4;
      }
      if (says(words) && !shown) return cue.text;
    }
  }
  return "";
}

/// The first law that an operation breaks, or nothing.
inline std::string first_breach(const Episode& episode) {
  const Sequence& sequence = episode.sequence;
  const LabelTable& labels = sequence.labels;
  const auto trocar = sequence.details["trocars_mm"]["work"].get<std::array<float, 3>>();
  for (size_t frame = 0; frame < sequence.frames(); ++frame) {
    const auto at = [&](std::string_view what) { return fmt::format("frame {}: {}", frame, what); };
    for (const Flap::Vertex& vertex : episode.frames[frame].flap.vertices) {
      if (length(vertex.position_mm()) > episode.model->eye.shape.radius_mm + 0.5F || vertex.position_mm().z > 2)
        return at("the flap has strayed");
    }
    if (!labels.text("instrument", frame).empty()) {
      if (!(labels.number("distance_um", frame) > -1500)) return at("the distance is not finite");
      const vec3 to_trocar_mm = vec3(trocar[0], trocar[1], trocar[2]) - point_in(labels, "tip", frame);
      if (!(length(cross(to_trocar_mm, rotation_in(labels, "tool", frame)[2])) < 0.01F))
        return at("the shaft misses its trocar");
    }
    if (labels.number("traction_mn", frame) > 50) return at("the traction has exploded");
    for (const char* column : {"erm_peeled_share", "ilm_peeled_share"}) {
      const double gain = labels.number(column, frame) - (frame > 0 ? labels.number(column, frame - 1) : 0);
      const bool held =
          labels.number("membrane_held", frame) == 1 || (frame > 0 && labels.number("membrane_held", frame - 1) == 1);
      if (gain < 0) return at("the share peeled fell");
      if (gain > 0 && !held) return at("membrane peeled without a grasp");
    }
  }
  return first_false_remark(episode);
}

struct Motion {
  vec3 tremor_um;
  double speed_mm_s;
};

/// Splits the tip's path at about 3 Hz into intended movement and tremor. It needs 120 frames a second.
inline Motion measure_motion(const Sequence& sequence) {
  constexpr int kReach = 40;
  std::vector<vec3> path_mm;
  path_mm.reserve(sequence.frames());
  for (size_t frame = 0; frame < sequence.frames(); ++frame) path_mm.push_back(point_in(sequence.labels, "tip", frame));
  const auto smooth = [&](size_t frame) {
    glm::dvec4 sum(0);
    for (int k = -kReach; k <= kReach; ++k) {
      const double phase = 2 * std::numbers::pi * 3.5 * k / 120;
      const double weight =
          (k == 0 ? 1 : std::sin(phase) / phase) * (1 + std::cos(std::numbers::pi * k / (kReach + 1)));
      sum += weight * glm::dvec4(path_mm[frame + k], 1);
    }
    return vec3(glm::dvec3(sum) / sum.w);
  };
  const std::vector<double> cuts = sequence.labels.numbers("cut");
  vec3 tremor(0);
  double speed = 0;
  float count = 0;
  for (size_t frame = kReach + 1; frame + kReach + 2 < path_mm.size(); frame += 3) {
    if (std::ranges::max(std::span(cuts).subspan(frame - kReach, 2 * kReach + 2)) > 0) continue;
    const vec3 intended_mm = smooth(frame);
    tremor += (path_mm[frame] - intended_mm) * (path_mm[frame] - intended_mm);
    speed += square(120 * length(smooth(frame + 1) - intended_mm));
    ++count;
  }
  return {1000.0F * sqrt(tremor / count), std::sqrt(speed / count)};
}

}  // namespace vitreo
