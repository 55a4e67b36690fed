// How a pull frees and tears a sheet.
#include <queue>

#include "sim/surgery/tissue/sheet_grid.h"

namespace vitreo {
namespace {

/// Paths along the grid's eight directions are this much longer, on average, than straight lines.
constexpr float kGridDetour = 1.04F;
/// The pinch and the tented retina give way too, as this much more sheet would.
constexpr float kGiveMm = 0.5F;
constexpr float kStiffnessMn = 1.6F;  // for each particle of the front, at unit strain
/// The strain at which the sheet splits rather than come away from a stronger bond.
constexpr float kToughness = 0.11F;
/// A bond at twice the load that it bears breaks in this time, so faster peels pull harder.
constexpr float kBreakingTimeS = 0.04F;

}  // namespace

void Sheet::grip(int particle) {
  gripped_ = particle;
  if (is_attached(particle)) set_free(particle);
  measure_from_grip();
}

void Sheet::release() {
  gripped_ = -1;
  measure_from_grip();
}

void Sheet::set_free(int particle) {
  particles_[particle].hold = Hold::free;
  free_.push_back(particle);
}

void Sheet::cut_link(int particle, int direction) {
  particles_[particle].links &= static_cast<uint8_t>(~link_bit(direction));
  particles_[linked_particle(particle, direction)].links &= static_cast<uint8_t>(~link_bit(direction + 4));
}

void Sheet::measure_from_grip() {
  std::ranges::fill(length_mm_, kUnreachedMm);
  front_.clear();
  if (gripped_ < 0) return;
  length_mm_[gripped_] = 0;
  spread_lengths(gripped_);
  // Relaxing outwards from the jaws carries their pull through the whole flap in one sweep.
  std::ranges::sort(free_, {}, [&](int particle) { return std::pair(length_mm_[particle], particle); });
}

void Sheet::spread_lengths(int from) {
  std::priority_queue<std::pair<float, int>, std::vector<std::pair<float, int>>, std::greater<>> nearest;
  nearest.emplace(length_mm_[from], from);
  while (!nearest.empty()) {
    const auto [reached_mm, particle] = nearest.top();
    nearest.pop();
    if (reached_mm > length_mm_[particle]) continue;
    for_each_link(particle, [&](int neighbour, int) {
      const float through_mm = reached_mm + length(rest_mm_[neighbour] - rest_mm_[particle]) / kGridDetour;
      if (through_mm >= length_mm_[neighbour]) return;
      if (!is_attached(neighbour)) {
        nearest.emplace(through_mm, neighbour);
      } else if (length_mm_[neighbour] == kUnreachedMm) {
        front_.push_back(neighbour);
      }
      length_mm_[neighbour] = through_mm;
    });
  }
}

Sheet::Pull Sheet::load_front(vec3 jaws_mm, float dt_s) {
  Pull pull;
  std::vector<int> broken;
  for (const int i : front_) {
    Particle& particle = particles_[i];
    const float strain = (length(jaws_mm - particle.position_mm) - length_mm_[i]) / (length_mm_[i] + kGiveMm);
    if (strain <= 0) continue;
    pull.traction_mn += kStiffnessMn * strain;
    pull.front_mm += kStiffnessMn * strain * chart_of(i);
    particle.damage += std::max(strain / std::min(particle.bond_strain, kToughness) - 1, 0.0F) * dt_s / kBreakingTimeS;
    if (particle.damage >= 1) broken.push_back(i);
  }
  if (pull.traction_mn > 0) pull.front_mm /= pull.traction_mn;

  bool split = false;
  for (const int i : broken) {
    particles_[i].damage = 0;
    if (particles_[i].bond_strain > kToughness) {
      for_each_link(i, [&](int neighbour, int direction) {
        if (!is_attached(neighbour)) cut_link(i, direction);
      });
      split = true;
    } else {
      std::erase(front_, i);
      set_free(i);
      spread_lengths(i);
    }
  }
  if (split) measure_from_grip();
  return pull;
}

void Sheet::tear_near_jaws() {
  float nearest_front_mm = kUnreachedMm;
  for (const int i : front_) nearest_front_mm = std::min(nearest_front_mm, length_mm_[i]);
  const float scrap_mm = random_.uniform(0.3F, 0.8F) * nearest_front_mm;
  for (const int i : free_) {
    if (length_mm_[i] > scrap_mm) continue;
    for_each_link(i, [&](int neighbour, int direction) {
      if (length_mm_[neighbour] > scrap_mm) cut_link(i, direction);
    });
  }
  measure_from_grip();
}

int Sheet::clear_loose_pieces() {
  release();
  std::vector<bool> tethered(kParticles);
  std::vector<int> to_visit;
  for (int i = 0; i < kParticles; ++i) {
    if (is_attached(i)) to_visit.push_back(i);
  }
  while (!to_visit.empty()) {
    const int particle = to_visit.back();
    to_visit.pop_back();
    for_each_link(particle, [&](int neighbour, int) {
      if (is_attached(neighbour) || tethered[neighbour]) return;
      tethered[neighbour] = true;
      to_visit.push_back(neighbour);
    });
  }
  for (const int i : free_) {
    if (!tethered[i]) particles_[i] = {.bond_strain = particles_[i].bond_strain};
  }
  return static_cast<int>(std::erase_if(free_, [&](int i) { return !tethered[i]; }));
}

Sheet::Pull Sheet::step(vec3 jaws_mm, float clock_s, float dt_s) {
  Pull pull = load_front(jaws_mm, dt_s);
  pull.tore = pull.traction_mn > strength_mn_ && is_tethered();
  if (pull.tore) tear_near_jaws();
  if (!free_.empty()) {
    drift(clock_s, dt_s);
    relax(jaws_mm);
  }
  return pull;
}

}  // namespace vitreo
