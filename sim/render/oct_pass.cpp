#include "sim/render/oct_pass.h"

#include "shaders/shared/oct_job.h"
#include "sim/render/tissues.h"
#include "sim/surgery/tissue/specks.h"
#include "sim/surgery/viewpoints.h"

namespace vitreo {
namespace {

float from_db(float db) { return std::pow(10.0F, db / 10); }

/// White complex Gaussian noise, blurred by the axial point-spread function and scaled to unit power.
std::vector<std::array<int16_t, 2>> make_speckle_table() {
  Random random(Key().child("speckle"));
  std::vector<vec2> white(kSpeckleSamples);
  for (vec2& sample : white) sample = vec2{random.normal(), random.normal()};
  std::vector<vec2> field(kSpeckleSamples, vec2(0));
  double power = 0;
  for (uint i = 0; i < kSpeckleSamples; ++i) {
    for (int tap = -3; tap <= 3; ++tap) {
      field[i] += std::exp2(-4 * square(static_cast<float>(tap) / kSpeckleSamplesPerResolution)) *
                  white[(i + tap) % kSpeckleSamples];
    }
    power += dot(field[i], field[i]) / kSpeckleSamples;
  }
  std::vector<std::array<int16_t, 2>> table;
  for (const vec2 sample : field) {
    const vec2 scaled =
        clamp(glm::round(sample * kSpeckleScale / static_cast<float>(std::sqrt(power))), -32767.0F, 32767.0F);
    table.push_back({static_cast<int16_t>(scaled.x), static_cast<int16_t>(scaled.y)});
  }
  return table;
}

/// All but the plane and what depends on it.
Scan make_scan(const ResidentFrame& frame) {
  const SimulationModel& model = *frame.model;
  const Snapshot& snapshot = *frame.snapshot;
  const OctSettings& oct = model.scene.oct;
  const Tissues& table = tissues();
  const float signal_db = oct.signal_db - oct_loss_db(model, snapshot);
  const auto echo = [&](const Tissue& tissue) { return from_db(signal_db + tissue.backscatter_db); };

  Scan scan{};
  scan.eye = model.eye.shape;
  scan.deformation = snapshot.deformation;
  scan.maps = frame.maps;
  scan.sheet_map = frame.sheet_map;
  scan.motion_seed = model.key.child("eye motion", frame.number).bits32();
  scan.speckle_seed = frame.get_noise_key().child("speckle").bits32();
  // No two eyes have quite the same contrast between their layers.
  Random individual(model.eye.key.child("backscatter"));
  for (size_t k = 0; k < table.layers.size(); ++k) {
    scan.backscatter[k] = from_db(signal_db + oct.layer_contrast * table.layers[k].backscatter_db +
                                  individual.normal(0, k == kNerveFibre ? 1.5F : 0.7F));
    scan.attenuation_per_mm[k] = oct.attenuation * table.layers[k].attenuation_per_mm;
  }
  scan.flap = echo(table.membrane);
  scan.membrane = scan.flap * from_db(model.scene.eye.membrane_db);
  scan.inner_surface = echo(table.inner_surface) * from_db(individual.normal(0, 2.5F));
  scan.limiting_membrane = echo(table.limiting_membrane);
  scan.hyaloid = model.eye.shape.hyaloid_mm > 0 && snapshot.fluids.vitreous > 0.05F
                     ? echo(table.hyaloid) * from_db(individual.normal(0, 2))
                     : 0;
  scan.vitreous = echo(table.vitreous) * snapshot.fluids.vitreous;
  scan.blood = echo(table.blood);
  scan.blood_attenuation_per_mm = oct.attenuation * table.blood.attenuation_per_mm;
  scan.metal = echo(table.metal);
  scan.saturation = oct.saturation * from_db(signal_db - oct.signal_db);
  scan.sees_eye = snapshot.command.viewing == Viewing::outside ? 0 : 1;
  scan.resolution_mm = oct.axial_resolution_um / 1000;
  scan.spot_mm = oct.spot_um / 1000;
  scan.averaging = static_cast<float>(oct.averaging);
  scan.rolloff_per_mm = std::log(from_db(oct.rolloff_db_per_mm));
  scan.focus_row = oct.retina_position * static_cast<float>(oct.size.height);
  scan.focus_depth_mm = oct.focus_depth_mm;
  scan.motion_mm = oct.motion_um / 1000;
  scan.floor_grey = oct.floor_grey;
  scan.grey_per_octave = 255 / oct.range_db * 10 * std::log10(2.0F);
  return scan;
}

/// The floaters and bleeds that the plane cuts.
std::vector<SphereSection> find_sphere_sections(const ScanPlane& plane, const Frame& frame) {
  std::vector<SphereSection> sections;
  const auto add_sphere = [&](vec3 centre_mm, float radius_mm, bool is_bleed) {
    const vec3 offset_mm = centre_mm - plane.origin_mm;
    const float radius_squared = square(radius_mm) - square(dot(offset_mm, cross(plane.beam, plane.lateral)));
    if (radius_squared <= 0) return;
    sections.push_back({scan_column(plane, centre_mm), std::sqrt(radius_squared) / plane.mm_per_column,
                        dot(offset_mm, plane.beam), static_cast<uint>(is_bleed)});
  };
  for (const Floater& floater : floaters_at(*frame.model, *frame.snapshot)) {
    for (const float along : {-0.6F, -0.2F, 0.2F, 0.6F})
      add_sphere(floater.centre_mm + along * floater.stretch_mm, 0.6F * floater.radius_mm, false);
  }
  for (const Lobe& lobe : bleeds_at(*frame.snapshot))
    add_sphere(frame.model->eye.above_mm(lobe.chart_mm, 0), 0.8F * lobe.radius_mm, true);
  return sections;
}

std::vector<Scan> make_scans(gpu::CommandList& commands, std::span<const ResidentFrame> frames, ScanKind kind) {
  std::vector<Scan> scans;
  for (const auto& [index, frame] : std::views::enumerate(frames)) {
    const OctSettings& oct = frame.model->scene.oct;
    const auto planes = scan_planes(*frame.model, *frame.snapshot);
    Scan scan = make_scan(frame);
    scan.frame_index = index;
    const int slices = kind == ScanKind::volume ? oct.volume_slices : 1;
    for (int slice = 0; slice < slices; ++slice) {
      const float across_mm = oct.width_mm * ((static_cast<float>(slice) + 0.5F) / static_cast<float>(slices) - 0.5F);
      scan.plane = planes.at(kind == ScanKind::across ? 1 : 0);
      scan.plane.origin_mm += across_mm * planes[1].lateral;
      scan.plane.offset_mm += (planes[1].tilt + planes[1].curvature_per_mm * across_mm) * across_mm;
      scan.noise_seed = frame.get_noise_key().child(name_of(kind), frame.number).child("slice", slice).bits32();
      const std::vector<SphereSection> spheres = find_sphere_sections(scan.plane, frame);
      scan.spheres = commands.upload(spheres);
      scan.sphere_count = spheres.size();
      scans.push_back(scan);
    }
  }
  return scans;
}

}  // namespace

BScanPass::BScanPass(gpu::CommandQueue& queue)
    : speckle_table_(queue.make_buffer(std::as_bytes(std::span<const std::array<int16_t, 2>>(make_speckle_table())))),
      hits_(queue) {}

void BScanPass::record(gpu::CommandList& commands, std::span<const ResidentFrame> frames, const MeshBatch& meshes,
                       ScanKind kind, OctOutputs outputs) {
  if (outputs.grey == 0 && outputs.mask == 0) return;
  const Size size = frames[0].model->scene.oct.size;
  const std::vector<Scan> scans = make_scans(commands, frames, kind);
  const size_t hit_bytes = scans.size() * size.width * kHitWordsPerColumn * sizeof(uint32_t);
  const OctPass pass{commands.upload(scans),       meshes.meshes, hits_.reserve(commands, hit_bytes).get_address(),
                     speckle_table_.get_address(), outputs.grey,  outputs.mask,
                     {size.width, size.height}};
  const size_t max_triangles = std::max(meshes.max_tool_triangles, meshes.max_flap_triangles);
  commands.dispatch({"oct/cut_meshes.comp"},
                    {gpu::divide_up(max_triangles, kMeshGroupSize), kInstancesPerFrame, scans.size()}, pass);
  commands.dispatch({"oct/b_scan.comp", {outputs.mask != 0}},
                    {gpu::divide_up(size.width, kOctGroupSize), 1, scans.size()}, pass);
}

}  // namespace vitreo
