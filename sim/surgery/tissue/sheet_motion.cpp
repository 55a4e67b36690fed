// How the free part of a sheet drifts, folds and scrolls.
#include "sim/surgery/tissue/sheet_grid.h"

namespace vitreo {
namespace {

/// A thin sheet buckles long before it shortens, so links resist a push far less than a pull.
constexpr float kCompressionStiffness = 0.2F;
constexpr float kBendingStiffness = 0.12F;
constexpr float kMostStretch = 1.06F;
constexpr float kClearanceMm = 0.015F;

}  // namespace

void Sheet::drift(float clock_s, float dt_s) {
  // The infusion stirs the fluid: a uniform current and a shear, both changing slowly.
  const vec3 current(0.25F * wander2(0.5F * clock_s, current_seed_),
                     0.07F + 0.15F * wander(0.7F * clock_s, current_seed_ + 1));
  const vec2 shear = 0.15F * wander2(0.9F * clock_s, current_seed_ + 2);
  for (const int i : free_) {
    vec3& position_mm = particles_[i].position_mm;
    position_mm += dt_s * (current + vec3(0, 0, clamp(dot(shear, vec2(position_mm)), -0.3F, 0.3F)));
  }
}

/// Bends the sheet about a particle towards its natural curve, without moving the patch as a whole.
void Sheet::curl(int particle) {
  constexpr uint8_t kAlongGrid = link_bit(0) | link_bit(2) | link_bit(4) | link_bit(6);
  if ((particles_[particle].links & kAlongGrid) != kAlongGrid) return;
  const auto at = [&](int direction) { return particles_[linked_particle(particle, direction)].position_mm; };
  const vec3 normal = cross(at(0) - at(4), at(2) - at(6)) / square(2 * kSheetSpacingMm);
  const vec3 sag_mm = 0.25F * (at(0) + at(2) + at(4) + at(6)) - particles_[particle].position_mm;
  const float excess_mm = dot(sag_mm, normal) - 0.25F * curl_per_mm_ * square(kSheetSpacingMm);
  const vec3 shift_mm = (kBendingStiffness * excess_mm / std::max(dot(normal, normal), 1.0F)) * normal;
  particles_[particle].position_mm += shift_mm;
  for (const int direction : {0, 2, 4, 6}) {
    const int neighbour = linked_particle(particle, direction);
    if (!is_attached(neighbour)) particles_[neighbour].position_mm -= 0.25F * shift_mm;
  }
}

void Sheet::relax(vec3 jaws_mm) {
  for (const int i : free_) {
    curl(i);
    vec3& position_mm = particles_[i].position_mm;
    for_each_link(i, [&](int neighbour, int) {
      vec3& other_mm = particles_[neighbour].position_mm;
      const vec3 link_mm = other_mm - position_mm;
      const vec3 rest_mm = rest_mm_[neighbour] - rest_mm_[i];
      // (l^2 - r^2) / (l^2 + r^2) is close to the strain, and needs no square root.
      const float strain = 1 - 2 * dot(rest_mm, rest_mm) / (dot(link_mm, link_mm) + dot(rest_mm, rest_mm));
      const vec3 shift_mm = (strain > 0 ? 0.5F : 0.5F * kCompressionStiffness) * strain * link_mm;
      if (is_attached(neighbour)) {
        position_mm += 2.0F * shift_mm;
      } else {
        position_mm += shift_mm;
        other_mm -= shift_mm;
      }
    });
  }
  const float radius_mm = eye_->shape.radius_mm;
  for (const int i : free_) {
    vec3& position_mm = particles_[i].position_mm;
    // No particle is further from the jaws than the sheet between them is long.
    const float reach_mm = kMostStretch * length_mm_[i];
    const vec3 from_jaws_mm = position_mm - jaws_mm;
    if (dot(from_jaws_mm, from_jaws_mm) > square(reach_mm)) position_mm = jaws_mm + reach_mm * normalize(from_jaws_mm);
    if (i == gripped_ || dot(position_mm, position_mm) < square(radius_mm - 0.9F)) continue;
    const float floor_mm = length(rest_mm_[particle_at(eye_->chart_of(position_mm))]) - kClearanceMm;
    position_mm *= std::min(floor_mm / length(position_mm), 1.0F);
  }
}

}  // namespace vitreo
