#include "sim/render/sprites.h"

#include "sim/surgery/tissue/specks.h"

namespace vitreo {
namespace {

// The channels of the translucent layer.
constexpr vec4 kTissue(1, 0, 0, 0);
constexpr vec4 kWhite(0, 1, 0, 0);
constexpr vec4 kBlood(0, 0, 1, 0);
constexpr vec4 kDye(0, 0, 0, 1);

class SpriteBuilder {
 public:
  SpriteBuilder(const SimulationModel& model, const Snapshot& snapshot, const View& view)
      : model_(model), snapshot_(snapshot), view_(view) {}

  std::vector<Sprite> build() {
    for (const Puff& puff : snapshot_.fluids.puffs)
      add(puff.centre_mm, 1.3F * puff.radius_mm, kDye * puff.amount * 0.13F / (0.35F + puff.radius_mm));
    add_marks();
    add_floaters();
    if (snapshot_.held) add_clump();
    if (snapshot_.command.action == Action::vitrectomy) add_vitreous();
    if (snapshot_.command.action == Action::exchange && snapshot_.fluids.air < 1) add_bubbles();
    return std::move(sprites_);
  }

 private:
  /// Defocus widens a sprite and thins it. `stretch_mm` draws it out either way.
  void add(vec3 centre_mm, float radius_mm, vec4 amounts, float hollow = 0, vec3 stretch_mm = vec3(0)) {
    const vec3 sight_mm = centre_mm - view_.lens.centre_mm;
    const float range_mm = length(sight_mm);
    if (range_mm < 3 || length(pixel_of(view_.lens, centre_mm) - view_.lens.principal_px) > 1.6F * view_.aperture_px)
      return;
    const float blur_mm = 0.7F * view_.defocus * abs(range_mm - view_.focus_mm) +
                          std::max(view_.softness_px, 1.0F) / magnification(view_.lens, range_mm);
    const float blurred_mm = std::hypot(radius_mm, blur_mm);
    const vec3 side = normalize(cross(sight_mm, stretch_mm + vec3(0, 1e-5F, 0)));
    const vec3 up = cross(side, sight_mm) / range_mm;
    const float thinning = std::pow(radius_mm / blurred_mm, stretch_mm == vec3(0) ? 2.0F : 1.0F);

    const auto project_axis = [&](vec3 axis_mm) {
      return 0.5F * (pixel_of(view_.lens, centre_mm + axis_mm) - pixel_of(view_.lens, centre_mm - axis_mm));
    };
    const glm::mat2 pixels_from_disc(project_axis(blurred_mm * side), project_axis(blurred_mm * up + stretch_mm));
    if (abs(glm::determinant(pixels_from_disc)) < 1e-6F) return;
    const glm::mat2 axes = glm::transpose(glm::inverse(pixels_from_disc));
    const float radius_px = std::sqrt(
        std::max(dot(pixels_from_disc[0], pixels_from_disc[0]), dot(pixels_from_disc[1], pixels_from_disc[1])) +
        abs(dot(pixels_from_disc[0], pixels_from_disc[1])));
    sprites_.push_back({pixel_of(view_.lens, centre_mm), axes[0], axes[1], radius_px, hollow, thinning * amounts});
  }

  void add_marks() {
    for (const Mark& mark : snapshot_.marks) {
      if (mark.is_burn)
        add(model_.eye.point_at(mark.chart_mm, 0.2F), 1.4F * mark.radius_mm, 0.9F * kTissue + 0.12F * kWhite);
    }
    for (const Lobe& lobe : bleeds_at(snapshot_))
      add(model_.eye.above_mm(lobe.chart_mm, 0), lobe.radius_mm, 0.3F * kBlood);
  }

  void add_floaters() {
    for (const Floater& floater : floaters_at(model_, snapshot_)) {
      const vec4 amounts = floater.stretch_mm == vec3(0) ? 0.35F * kWhite : 0.5F * kTissue + 0.1F * kBlood;
      add(floater.centre_mm, floater.radius_mm, amounts, 0, floater.stretch_mm);
    }
  }

  /// The jaws crush many layers of the flap together, finer than its mesh can fold.
  void add_clump() {
    const auto nearest = std::ranges::min_element(snapshot_.flap.vertices, {}, [&](const Flap::Vertex& vertex) {
      return length(vertex.position_mm() - snapshot_.command.tip_mm);
    });
    if (nearest == snapshot_.flap.vertices.end()) return;
    add(snapshot_.command.tip_mm, 0.2F, 0.4F * kTissue + kDye * static_cast<float>(nearest->stain) / 255.0F);
    add(snapshot_.command.tip_mm, 0.06F, 0.3F * kWhite);
  }

  /// Strands and grains spiral into the cutter's port, faster as they near it.
  void add_vitreous() {
    Random random(model_.key.child("vitreous"));
    const float amount = 0.35F + 0.65F * snapshot_.fluids.vitreous;
    for (int i = 0; i < 70; ++i) {
      const float rate = random.uniform(0.12F, 0.3F);
      const float left = 1 - glm::fract(random.uniform() + rate * snapshot_.clock_s);
      const float start_rad = random.angle();
      const float rise = random.uniform(-0.15F, 0.3F);
      const auto offset_mm = [&](float t) { return 4.5F * std::sqrt(t) * vec3(heading(start_rad + 1.6F * t), rise); };
      const vec3 centre_mm = snapshot_.command.tip_mm + offset_mm(left);
      const float fade = amount * saturate(5 * (1 - left));
      if (i % 2 == 0) {
        add(centre_mm, 0.09F, fade * 0.5F * kWhite);
      } else {
        add(centre_mm, 0.1F, fade * (0.5F * kTissue + 0.08F * kWhite), 0, offset_mm(left + 0.2F) - offset_mm(left));
      }
    }
  }

  void add_bubbles() {
    Random random(model_.key.child("bubbles"));
    for (int i = 0; i < 9; ++i) {
      const vec2 offset_mm = (2 + 5 * snapshot_.fluids.air) * heading(random.angle()) +
                             2.0F * wander2(0.8F * snapshot_.clock_s, static_cast<uint>(i));
      add(model_.eye.point_at(offset_mm, 3), random.log_uniform(0.3F, 1.1F), 0.1F * kWhite + 0.12F * kBlood, 1);
    }
  }

  const SimulationModel& model_;
  const Snapshot& snapshot_;
  const View& view_;
  std::vector<Sprite> sprites_;
};

}  // namespace

std::vector<Sprite> make_sprites(const SimulationModel& model, const Snapshot& snapshot, const View& view) {
  return snapshot.command.viewing == Viewing::outside ? std::vector<Sprite>{}
                                                      : SpriteBuilder(model, snapshot, view).build();
}

}  // namespace vitreo
