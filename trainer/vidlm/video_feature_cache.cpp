#include "trainer/vidlm/video_feature_cache.h"

#include <torch/torch.h>

#include "core/file_lock.h"
#include "trainer/weights/safetensors.h"

namespace vitreo {
namespace {

constexpr size_t kTowerStepsAtOnce = 4;

/// Up to `most` of the frames in the span, evenly, and a multiple of `together`; a short span repeats some.
std::vector<int64_t> spread_over(TimeSpan span, double fps, int64_t frames, int64_t most, int64_t together) {
  const int64_t first = std::min<int64_t>(std::llround(span.start_s * fps), frames - 1);
  const int64_t there = std::clamp<int64_t>(std::llround(span.end_s * fps), first + 1, frames) - first;
  std::vector<int64_t> chosen((std::min(there, most) + together - 1) / together * together);
  for (size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = first + static_cast<int64_t>(middle_of_part(i, chosen.size(), there));
  return chosen;
}

}  // namespace

const VideoFeatureCache::Timing& VideoFeatureCache::get_timing() {
  const std::scoped_lock lock(timing_mutex_);
  if (!timing_) {
    const auto sequence = source_->get_sequence_info(index_);
    streams_seen(*sequence);
    timing_ = {sequence->fps, static_cast<int64_t>(sequence->frames())};
  }
  return *timing_;
}

double VideoFeatureCache::get_feature_fps() {
  const double fps = get_timing().fps;
  return fps / static_cast<double>(get_frame_stride(fps, vision_->recipe->input));
}

Tensor VideoFeatureCache::get_or_compute(const Json& key, const std::function<Tensor()>& compute) {
  const std::scoped_lock lock(tensors_mutex_);
  if (const auto found = tensors_.find(key.dump()); found != tensors_.end()) return found->second.first;
  const fs::path& directory = vision_->cache_directory;
  if (directory.empty()) return tensors_[key.dump()].first = compute();

  const fs::path file = directory / (sha256(Json{source_->get_metadata(), index_, key}.dump()) + ".safetensors");
  Tensor tensor;
  if (fs::exists(file)) {
    tensor = copy_to_device_async(vision_->encoders->device(), read_safetensors(file).tensors.at("kept"));
  } else {
    tensor = compute();
    fs::create_directories(directory);
    const FileLock writer_lock(directory / ".lock");
    write_safetensors(file, {{{"kept", tensor}}, {}});
  }
  if (auto reservation = vision_->frames.get_budget().try_reserve(static_cast<int64_t>(tensor.nbytes())))
    tensors_[key.dump()] = {tensor.to(vision_->frames.get_cache_device()), std::move(reservation)};
  return tensor;
}

Tensor VideoFeatureCache::get_frame_features() {
  const Tensor features = get_or_compute("features", [&] {
    const TrainingSequence sequence(*source_, index_, vision_->recipe->input, {});
    get_timing();  // while `sequence` holds the episode
    return vision_->extractor.get_features(sequence, Sensor::microscope);
  });
  return copy_to_device_async(vision_->encoders->device(), features);
}

Tensor VideoFeatureCache::compute_tower_tokens(const std::vector<int64_t>& frames) const {
  const VisionTower& tower = *vision_->tower;
  const torch::Device device = vision_->encoders->device();
  const int64_t side_px = vision_->recipe->vidlm.frame_px;
  const auto pinned_episode = source_->get_sequence_info(index_);
  std::vector<Tensor> tokens;
  std::vector<FrameRef> chunk;
  for (size_t i = 0; i < frames.size(); ++i) {
    chunk.push_back({index_, static_cast<size_t>(frames[i])});
    if (chunk.size() < kTowerStepsAtOnce * tower.frames_together() && i + 1 < frames.size()) continue;
    const Batch batch = read_for_device(*source_, std::exchange(chunk, {}), get_streams(Sensor::microscope), device);
    const Tensor pixels = copy_to_device_async(device, wrap_as_tensor(batch.at(Stream::microscope)));
    // Half the size on disk, and as precise as a model that runs in bf16 needs.
    tokens.push_back(
        vision_->extractor.run_encoder([&] { return tower(pixels, side_px * side_px).to(torch::kBFloat16); }));
  }
  return torch::cat(tokens);
}

Tensor VideoFeatureCache::get_span_features(TimeSpan span) {
  const VidlmSettings& settings = vision_->recipe->vidlm;
  const torch::Device device = vision_->encoders->device();
  if (vision_->tower == nullptr) {
    const Tensor features = get_frame_features();
    const auto frames =
        spread_over(span, get_feature_fps(), features.size(0), settings.frames, settings.frames_per_token);
    return features.index_select(0, copy_to_device_async(device, torch::tensor(frames)))
        .view({-1, 1, 1, features.size(1)});
  }
  const auto frames =
      spread_over(span, get_timing().fps, get_timing().frame_count, settings.frames, vision_->tower->frames_together());
  const Tensor tokens = get_or_compute({frames, settings.frame_px}, [&] { return compute_tower_tokens(frames); });
  return copy_to_device_async(device, tokens).to(torch::kFloat32);
}

}  // namespace vitreo
