// A sheet's make-up: which particles exist, what holds them and what they look like. sheet_peeling.cpp breaks bonds and
// links; sheet_motion.cpp moves what is free.
#include "sim/surgery/tissue/sheet.h"

#include "sim/surgery/tissue/sheet_grid.h"

namespace vitreo {

Sheet::Sheet(const SimulationModel& model, Membrane kind)
    : kind_(kind),
      eye_(&model.eye),
      random_(model.eye.key.child("sheet", static_cast<uint64_t>(kind))),
      current_seed_(model.seed("currents")),
      strength_mn_(kind == Membrane::erm ? random_.uniform(4.2F, 8.5F) * std::sqrt(model.scene.eye.membrane_um / 20)
                                         : random_.uniform(3.2F, 5.5F)),
      curl_per_mm_(kind == Membrane::erm ? random_.uniform(0.3F, 1.2F) : random_.uniform(1.5F, 3)),
      particles_(kParticles),
      rest_mm_(kParticles),
      length_mm_(kParticles, kUnreachedMm) {
  const auto seed = static_cast<uint>(random_.bits());
  const float rhexis_mm = random_.uniform(2, 2.7F);
  for (int i = 0; i < kParticles; ++i) {
    const vec2 chart_mm = chart_of(i);
    const Profile profile = profile_at(eye_->shape, Deformation{}, chart_mm);
    Particle& particle = particles_[i];
    particle.position_mm = rest_mm_[i] =
        eye_->point_at(chart_mm, kind == Membrane::erm ? profile.membrane_top_mm : profile.top_mm[0]);
    if (kind == Membrane::erm && profile.membrane_mm <= 0) continue;
    particle.hold = Hold::attached;
    particle.bond_strain = 0.035F * model.scene.eye.adhesion * std::exp(0.75F * rough_noise(1.3F * chart_mm, seed));
    // The ILM has no edge. It thins and clings beyond the macula, so a flap tears free there.
    if (kind == Membrane::ilm)
      particle.bond_strain += 0.3F * saturate(length(chart_mm) - rhexis_mm + 0.4F * noise(chart_mm + 0.5F, seed + 5));
    if (length(chart_mm) <= kCentralRadiusMm) central_.push_back(i);
  }
  for (int i = 0; i < kParticles; ++i) {
    for (int direction = 0; direction < 8; ++direction) {
      const ivec2 cell = ivec2(i % kSheetSide, i / kSheetSide) + kLinkSteps[direction];
      const bool inside = cell == clamp(cell, 0, kSheetSide - 1);
      if (inside && is_attached(i) && is_attached(linked_particle(i, direction)))
        particles_[i].links |= link_bit(direction);
    }
  }
}

vec2 Sheet::chart_of(int particle) {
  return kSheetSpacingMm * vec2(ivec2(particle % kSheetSide, particle / kSheetSide) - kSheetSide / 2);
}

int Sheet::particle_at(vec2 chart_mm) {
  const ivec2 cell(clamp(chart_mm / kSheetSpacingMm + 0.5F * kSheetSide, 0.0F, kSheetSide - 1.0F));
  return cell.y * kSheetSide + cell.x;
}

bool Sheet::is_at_edge(int particle) const {
  int attached = 0;
  for_each_link(particle, [&](int neighbour, int) { attached += static_cast<int>(is_attached(neighbour)); });
  return attached < 8;
}

float Sheet::peeled_share() const {
  if (central_.empty()) return std::nanf("");
  const auto left = std::ranges::count_if(central_, [&](int particle) { return is_attached(particle); });
  return 1 - static_cast<float>(left) / static_cast<float>(central_.size());
}

std::optional<int> Sheet::free_particle_near(vec3 point_mm, float reach_mm) const {
  std::optional<int> nearest;
  for (const int particle : free_) {
    const float distance_mm = length(particles_[particle].position_mm - point_mm);
    if (distance_mm < reach_mm) std::tie(nearest, reach_mm) = std::pair(particle, distance_mm);
  }
  return nearest;
}

void Sheet::loosen(vec2 chart_mm, float share) { particles_[particle_at(chart_mm)].bond_strain *= 1 - share; }

void Sheet::add_stain(int particle, float amount) {
  particles_[particle].stain += amount * (1 - particles_[particle].stain);
}

void Sheet::add_to_flap(const Deformation& moved, std::vector<Flap::Vertex>& vertices,
                        std::vector<glm::u16vec3>& triangles) const {
  if (free_.empty()) return;
  std::vector<int> numbers(kParticles, -1);
  const auto number = [&](int i) {
    if (numbers[i] < 0) {
      numbers[i] = static_cast<int>(vertices.size());
      vec3 position_mm = particles_[i].position_mm;
      if (is_attached(i))
        position_mm -= normalize(position_mm) * (bump_mm(moved.dent, chart_of(i)) + bump_mm(moved.tent, chart_of(i)));
      vertices.push_back(
          {glm::i16vec3(glm::round(1000.0F * position_mm)), static_cast<uint8_t>(255 * particles_[i].stain), kind_});
    }
    return numbers[i];
  };
  // Each cell is two triangles that share the diagonal in direction 1.
  for (int i = 0; i < kParticles; ++i) {
    for (const int side : {0, 2}) {
      if ((particles_[i].links & link_bit(1)) == 0 || (particles_[i].links & link_bit(side)) == 0) continue;
      const int corner = linked_particle(i, side);
      const int far = linked_particle(i, 1);
      if ((particles_[corner].links & link_bit(2 - side)) == 0) continue;
      if (is_attached(i) && is_attached(corner) && is_attached(far)) continue;
      const std::array<int, 3> corners = {number(i), number(side == 0 ? corner : far),
                                          number(side == 0 ? far : corner)};
      triangles.emplace_back(corners[0], corners[1], corners[2]);
    }
  }
}

}  // namespace vitreo
