#include "sim/anatomy/vessels.h"

#include <algorithm>

namespace vitreo {
namespace {

constexpr float kAvascularRadiusMm = 0.3F;
constexpr int kBranches = 520;

/// Steps lengthen towards the periphery, as the map's texels do.
float step_at(vec2 chart_mm) { return 0.1F * square(1 + length(chart_mm) / kMapKneeMm); }

/// Grows trunks, then sends a branch from the nearest vessel to each place that is still far from one.
class TreeGrower {
 public:
  TreeGrower(const Eye& eye, Blood blood)
      : eye_(eye), blood_(blood), random_(eye.key.child("vessels", static_cast<uint64_t>(blood))) {}

  Vessels grow() {
    for (const float side : {-1.0F, 1.0F}) {
      add_arcade(side);
      add_nasal_trunk(side);
    }
    for (int i = 0; i < kBranches; ++i) add_branch(neediest_place(i < kBranches / 5 ? 5 : 2));
    apply_murrays_law();
    wind_and_drag();
    return std::move(nodes_);
  }

 private:
  static constexpr int kCells = 200;

  float nasal() const { return eye_.shape.disc_mm.x > 0 ? 1.0F : -1.0F; }

  static size_t cell_of(vec2 chart_mm) {
    const ivec2 cell = clamp(ivec2(map_from_chart(chart_mm) * static_cast<float>(kCells)), 0, kCells - 1);
    return static_cast<size_t>(cell.y) * kCells + cell.x;
  }

  /// Points along a cubic Bézier curve, without its start.
  static std::vector<vec2> curve(vec2 a, vec2 b, vec2 c, vec2 d) {
    std::vector<vec2> points;
    for (float t = 0; t < 1;) {
      const vec2 tangent = mix(mix(b - a, c - b, t), mix(c - b, d - c, t), t);
      t = std::min(1.0F, t + step_at(points.empty() ? a : points.back()) / (3 * length(tangent) + 1e-3F));
      points.push_back(mix(mix(mix(a, b, t), mix(b, c, t), t), mix(mix(b, c, t), mix(c, d, t), t), t));
    }
    return points;
  }

  int append(int parent, const std::vector<vec2>& points) {
    for (const vec2 point : points) {
      if (parent >= 0) taken_[cell_of(0.5F * (point + nodes_[parent].at_mm))] = true;
      taken_[cell_of(point)] = true;
      nodes_.push_back({point, parent});
      parent = static_cast<int>(nodes_.size()) - 1;
    }
    return parent;
  }

  int add_root(float side) {
    const float beside_mm = blood_ == Blood::artery ? 0.22F : 0.08F;
    return append(-1, {eye_.shape.disc_mm + vec2(nasal() * beside_mm, 0.03F * side)});
  }

  void add_arcade(float side) {
    const int root = add_root(side);
    const vec2 start = nodes_[root].at_mm;
    const vec2 crest(nasal() * random_.uniform(-0.5F, 1), side * random_.uniform(3.1F, 4.3F));
    const vec2 onward(-nasal(), side * random_.uniform(-0.05F, 0.2F));
    const vec2 rise(nasal() * random_.uniform(-0.7F, 0.3F), side * random_.uniform(1.9F, 2.6F));
    const int middle = append(root, curve(start, start + rise, crest - 2.2F * onward, crest));
    const vec2 end(-nasal() * 24, side * random_.uniform(7, 15));
    append(middle, curve(crest, crest + 6.0F * onward, vec2(0.5F * end.x, crest.y * random_.uniform(0.6F, 1.3F)), end));
  }

  void add_nasal_trunk(float side) {
    const int root = add_root(side);
    const vec2 start = nodes_[root].at_mm;
    const vec2 end = 25.0F * heading(random_.uniform(0.55F, 1.1F)) * vec2(nasal(), side);
    append(root, curve(start, start + vec2(nasal() * 0.9F, side * 1.8F), mix(start, end, 0.4F), end));
  }

  std::pair<int, float> nearest_node(vec2 place_mm) const {
    std::pair<int, float> best{0, 1e9F};
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const vec2 offset = nodes_[i].at_mm - place_mm;
      if (dot(offset, offset) < best.second) best = {static_cast<int>(i), dot(offset, offset)};
    }
    return {best.first, std::sqrt(best.second)};
  }

  /// Of some random places, the one worst supplied. The macula needs, and gets, the closest vessels.
  vec2 neediest_place(int candidates) {
    vec2 best(0);
    float most_need = -1;
    for (int i = 0; i < candidates; ++i) {
      const float radius_mm = 1.5F * kAvascularRadiusMm + 25 * std::pow(random_.uniform(), 1.7F);
      const vec2 place = radius_mm * heading(random_.angle());
      const float need = nearest_node(place).second / (2.5F + radius_mm);
      if (need > most_need) std::tie(best, most_need) = std::pair(place, need);
    }
    return best;
  }

  /// A branch leaves upstream of the nearest point, which gives it the acute angle of a real fork.
  void add_branch(vec2 target_mm) {
    auto [fork, reach_mm] = nearest_node(target_mm);
    if (reach_mm < 2.5F * step_at(target_mm)) return;
    for (float back_mm = reach_mm * random_.uniform(0.2F, 0.9F); back_mm > 0 && nodes_[fork].parent >= 0;) {
      back_mm -= length(nodes_[fork].at_mm - nodes_[nodes_[fork].parent].at_mm);
      fork = nodes_[fork].parent;
    }
    const vec2 start = nodes_[fork].at_mm;
    const vec2 chord = target_mm - start;
    const vec2 flow = nodes_[fork].parent < 0 ? chord : start - nodes_[nodes_[fork].parent].at_mm;
    const vec2 leave = 0.12F * length(chord) * flow / (length(flow) + 1e-6F) + 0.22F * chord;
    const auto points =
        curve(start, start + leave, start + 0.66F * chord + random_.uniform(-0.2F, 0.2F) * across(chord), target_mm);
    for (size_t i = 0; i < points.size(); ++i) {
      if (length(points[i]) < 1.3F * kAvascularRadiusMm || (i >= 3 && taken_[cell_of(points[i])])) return;
    }
    append(fork, points);
  }

  /// The cube of a radius is in proportion to the flow, and each length of vessel feeds the same amount of tissue.
  void apply_murrays_law() {
    std::vector<float> flow(nodes_.size(), 1);
    for (size_t i = nodes_.size(); i-- > 0;) {
      if (nodes_[i].parent >= 0) flow[nodes_[i].parent] += flow[i];
    }
    const float trunk_mm = eye_.vessel_scale * (blood_ == Blood::artery ? 0.05F : 0.07F);
    const float most = std::ranges::max(flow);
    for (size_t i = 0; i < nodes_.size(); ++i) nodes_[i].radius_mm = trunk_mm * std::cbrt((flow[i] + 8) / (most + 8));
  }

  /// A smooth warp of the plane winds the vessels without making them cross. A membrane also draws them in.
  void wind_and_drag() {
    const EyeShape& shape = eye_.shape;
    const uint seed = static_cast<uint>(random_.bits());
    const auto warp = [&](vec2 p, uint salt) { return vec2(noise(p, seed + salt), noise(p + 0.5F, ~seed + salt)); };
    for (VesselNode& node : nodes_) {
      const vec2 p = node.at_mm;
      const vec2 inwards = shape.contraction_centre_mm - p;
      const float traction = 4 * shape.swelling_mm * bell(length(inwards) / 2.8F);
      const float freedom = smoothstep(0.3F, 1.5F, length(p)) * smoothstep(0.0F, 1.2F, length(p - shape.disc_mm));
      const float fine = 1 / (1 + square(length(p) / 8));
      node.at_mm += freedom * (eye_.tortuosity * 0.26F * warp(0.5F * p, 0) +
                               fine * (eye_.tortuosity + 1.2F * traction) * 0.085F * warp(1.7F * p, 1) +
                               0.16F * traction * inwards);
    }
  }

  const Eye& eye_;
  Blood blood_;
  Random random_;
  Vessels nodes_;
  std::vector<bool> taken_ = std::vector<bool>(size_t{kCells} * kCells);
};

}  // namespace

Vessels grow_retinal_vessels(const Eye& eye, Blood blood) { return TreeGrower(eye, blood).grow(); }

Vessels grow_choroidal_vessels(const Eye& eye) {
  Random random(eye.key.child("choroid"));
  Vessels nodes;
  for (int vessel = 0; vessel < 1300; ++vessel) {
    const float from_fovea_mm = 24 * std::pow(random.uniform(), 0.95F);
    vec2 at = from_fovea_mm * heading(random.angle());
    const vec2 vortex = 16.0F * glm::sign(at + 1.5F * in_unit_disc(random));
    const float radius_mm = random.log_uniform(0.035F, 0.1F) * (1 + from_fovea_mm / 14);
    const auto seed = static_cast<uint>(random.bits());
    constexpr int kSteps = 14;
    for (int i = 0; i <= kSteps; ++i) {
      const float swell = std::sqrt(std::sin(kPi * (static_cast<float>(i) + 0.5F) / (kSteps + 1)));
      nodes.push_back({at, i == 0 ? -1 : static_cast<int>(nodes.size()) - 1, radius_mm * swell});
      const float stray = mix(3.5F, 1.0F, saturate(from_fovea_mm / 9)) * wander(0.22F * static_cast<float>(i), seed);
      at += 1.1F * step_at(at) * heading(std::atan2(vortex.y - at.y, vortex.x - at.x) + stray);
    }
  }
  return nodes;
}

Vessels grow_conjunctival_vessels(const Eye& eye) {
  Random random(eye.key.child("conjunctiva"));
  struct Shoot {
    VesselNode node;
    float stray;
  };
  std::vector<Shoot> shoots(static_cast<size_t>(random.uniform(24, 50)));
  for (Shoot& shoot : shoots) {
    shoot = {{12.5F * heading(random.angle()), -1, random.log_uniform(0.02F, 0.075F)}, random.normal(0, 0.5F)};
  }
  Vessels nodes;
  while (!shoots.empty()) {
    auto [node, stray] = shoots.back();
    shoots.pop_back();
    const auto seed = static_cast<uint>(random.bits());
    for (int i = 0; i < 60 && node.radius_mm > 0.008F && length(node.at_mm) > kLimbusRadiusMm; ++i) {
      nodes.push_back(node);
      const float inwards = std::atan2(-node.at_mm.y, -node.at_mm.x);
      node.at_mm += 0.18F * heading(inwards + stray + 1.9F * wander(0.27F * static_cast<float>(i), seed));
      node.parent = static_cast<int>(nodes.size()) - 1;
      node.radius_mm *= 0.975F;
      if (random.chance(0.08F))
        shoots.push_back({{node.at_mm, node.parent, 0.65F * node.radius_mm}, random.normal(0, 1)});
    }
  }
  return nodes;
}

}  // namespace vitreo
