#pragma once

#include "sim/surgery/snapshot.h"

namespace vitreo {

/// A membrane as a grid of particles, each bonded to the retina until a pull frees it.
///
/// In fluid the sheet has no momentum, so each tick only relaxes positions (position-based dynamics). The sheet is
/// nearly inextensible: a bond is loaded when the jaws are further from it than the length of sheet in between.
class Sheet {
 public:
  static constexpr int kParticles = kSheetSide * kSheetSide;
  static constexpr float kCentralRadiusMm = 1.5F;

  enum class Hold : uint8_t { absent, attached, free };

  struct Particle {
    vec3 position_mm{0};
    Hold hold = Hold::absent;
    uint8_t links = 0;      ///< A bit for each of the eight neighbours to which the sheet is unbroken.
    float bond_strain = 0;  ///< The strain that the bond bears for ever.
    float damage = 0;
    float stain = 0;
  };

  /// What the jaws feel during one tick.
  struct Pull {
    float traction_mn = 0;
    vec2 front_mm{0};  ///< Where in the chart the load falls.
    bool tore = false;
  };

  Sheet(const SimulationModel& model, Membrane kind);

  static vec2 chart_of(int particle);
  static int particle_at(vec2 chart_mm);

  Membrane kind() const { return kind_; }
  const Particle& operator[](int particle) const { return particles_[particle]; }
  bool is_attached(int particle) const { return particles_[particle].hold == Hold::attached; }
  bool is_at_edge(int particle) const;
  bool ever_had(int particle) const { return particles_[particle].bond_strain > 0; }

  /// The share within kCentralRadiusMm of the fovea that is no longer attached; NaN if there never was any.
  float peeled_share() const;

  /// The free particle nearest to a point and within reach of it.
  std::optional<int> free_particle_near(vec3 point_mm, float reach_mm) const;

  void grip(int particle);
  void release();

  /// Whether the piece in the jaws still hangs on the retina.
  bool is_tethered() const { return !front_.empty(); }

  /// Takes away every piece that no longer hangs on the retina, and says how many particles that was.
  int clear_loose_pieces();

  void loosen(vec2 chart_mm, float share);
  void add_stain(int particle, float amount);

  /// `jaws_mm` matters only while the sheet is gripped.
  Pull step(vec3 jaws_mm, float clock_s, float dt_s);

  /// Adds the triangles with a free corner, and their vertices.
  void add_to_flap(const Deformation& moved, std::vector<Flap::Vertex>& vertices,
                   std::vector<glm::u16vec3>& triangles) const;

 private:
  template <class Visit>
  void for_each_link(int particle, const Visit& visit) const;
  void cut_link(int particle, int direction);
  void set_free(int particle);
  void measure_from_grip();
  void spread_lengths(int from);
  Pull load_front(vec3 jaws_mm, float dt_s);
  void tear_near_jaws();
  void drift(float clock_s, float dt_s);
  void relax(vec3 jaws_mm);
  void curl(int particle);

  Membrane kind_;
  const Eye* eye_;
  Random random_;
  uint current_seed_;
  float strength_mn_;
  float curl_per_mm_;
  std::vector<Particle> particles_;
  std::vector<vec3> rest_mm_;
  std::vector<int> free_;
  std::vector<int> central_;

  int gripped_ = -1;
  std::vector<float> length_mm_;  ///< Of free sheet between the jaws and each particle.
  std::vector<int> front_;        ///< The attached particles that the gripped piece hangs on.
};

}  // namespace vitreo
