#include "sim/render/eye_map_cache.h"

#include "sim/anatomy/vessels.h"
#include "sim/render/pyramid.h"

namespace vitreo {
namespace {

constexpr int kCoarsestFundusLevel = 5;
constexpr size_t kFundusImageCount = 2;

/// A texel at the fovea is about half a microscope pixel, and no wider than a column of a B-scan.
Pyramid get_fundus_layout(const Scene& scene) {
  const int requested =
      std::max({3 * scene.microscope.size.width, 3 * scene.microscope.size.height, 4 * scene.oct.size.width});
  return make_pyramid_layout(ivec2(std::clamp<int>(gpu::round_up(requested, 128), 256, 1536)), kCoarsestFundusLevel);
}

size_t get_vessel_map_bytes(const Pyramid& fundus) { return sizeof(uint32_t) * fundus.size.x * fundus.size.y; }

void paint_vessel_map(gpu::CommandList& commands, const Eye& eye, const EyeMaps& maps) {
  const std::array channels = {grow_retinal_vessels(eye, Blood::artery), grow_retinal_vessels(eye, Blood::vein),
                               grow_choroidal_vessels(eye), grow_conjunctival_vessels(eye)};
  for (uint channel = 0; channel < channels.size(); ++channel) {
    std::vector<VesselSegment> segments;
    for (const VesselNode& node : channels[channel]) {
      if (node.parent >= 0) segments.push_back({channels[channel][node.parent].at_mm, node.at_mm, node.radius_mm});
    }
    commands.dispatch({"eye/paint_vessels.comp"}, {1, gpu::divide_up(segments.size(), 8), 1},
                      PaintPass{maps, commands.upload(segments), static_cast<uint>(segments.size()), channel});
  }
}

void bake_fundus(gpu::CommandList& commands, const Eye& eye, const EyeMaps& maps) {
  const ivec2 size = maps.fundus.size;
  commands.dispatch({"eye/bake.comp"}, {gpu::divide_up(size.x, 32), gpu::divide_up(size.y, 4), 1},
                    BakePass{maps, commands.upload(std::array{eye.shape})});
  generate_mipmaps(commands, maps.fundus, kFundusImageCount, 1, MipmapRounding::nearest);
}

}  // namespace

size_t EyeMapCache::get_eye_bytes(const Scene& scene) {
  const Pyramid fundus = get_fundus_layout(scene);
  return get_vessel_map_bytes(fundus) + get_pyramid_bytes(fundus, kFundusImageCount);
}

std::shared_ptr<EyeMapCache::Entry> EyeMapCache::find_or_insert(const std::shared_ptr<const SimulationModel>& model) {
  const std::scoped_lock lock(mutex_);
  auto found = entries_.find(model);
  if (found == entries_.end()) {
    std::erase_if(entries_, [](const auto& item) { return item.first.expired(); });
    const size_t byte_count = get_eye_bytes(model->scene);
    size_t total_bytes = byte_count;
    for (const auto& [key, entry] : entries_) total_bytes += entry->byte_count;
    while (total_bytes > max_bytes_ && !entries_.empty()) {
      const auto oldest =
          std::ranges::min_element(entries_, {}, [](const auto& item) { return item.second->last_use; });
      total_bytes -= oldest->second->byte_count;
      entries_.erase(oldest);
    }
    found = entries_.emplace(model, std::make_shared<Entry>()).first;
    found->second->byte_count = byte_count;
  }
  found->second->last_use = ++use_count_;
  return found->second;
}

EyeMapCache::ResidentEye EyeMapCache::get_eye(const std::shared_ptr<const SimulationModel>& model, bool needs_fundus) {
  const std::shared_ptr<Entry> entry = find_or_insert(model);
  const std::scoped_lock lock(entry->mutex);
  ResidentEye eye = entry->eye;
  if (eye.buffers.size() >= (needs_fundus ? 2 : 1)) return eye;
  const auto allocate = [&](size_t byte_count) {
    return eye.buffers.emplace_back(queue_->get_device(), byte_count, gpu::Buffer::Kind::device).get_address();
  };
  queue_->execute([&](gpu::CommandList& commands) {
    if (eye.buffers.empty()) {
      ++miss_count_;
      eye.maps.fundus = get_fundus_layout(model->scene);
      eye.maps.vessels = allocate(get_vessel_map_bytes(eye.maps.fundus));
      commands.fill_with_zeros({eye.buffers[0], 0, eye.buffers[0].get_byte_count()});
      paint_vessel_map(commands, model->eye, eye.maps);
    }
    if (!needs_fundus) return;
    eye.maps.fundus.texels = allocate(get_pyramid_bytes(eye.maps.fundus, kFundusImageCount));
    bake_fundus(commands, model->eye, eye.maps);
  });
  return entry->eye = eye;
}

}  // namespace vitreo
