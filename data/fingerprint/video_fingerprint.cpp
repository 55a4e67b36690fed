#include "data/fingerprint/video_fingerprint.h"

#include <mutex>
#include <opencv2/imgproc.hpp>

#include "core/error.h"
#include "core/parallel/threads.h"

namespace vitreo {
namespace {

constexpr double kFingerprintFps = 5;
constexpr size_t kFramesPerRead = 16;

FrameSignature compute_signature(std::span<uint8_t> rgb, ImageShape shape) {
  constexpr int kLumaSide = FrameSignature::kLumaSide;
  constexpr int kChromaSide = FrameSignature::kChromaSide;
  cv::Mat fine;
  cv::resize(cv::Mat(shape.height, shape.width, CV_8UC(shape.channels), rgb.data()), fine, {kLumaSide, kLumaSide}, 0, 0,
             cv::INTER_AREA);
  if (shape.channels == 1) cv::cvtColor(fine, fine, cv::COLOR_GRAY2RGB);
  cv::cvtColor(fine, fine, cv::COLOR_RGB2YCrCb);
  cv::Mat coarse;
  cv::resize(fine, coarse, {kChromaSide, kChromaSide}, 0, 0, cv::INTER_AREA);

  FrameSignature signature{};
  size_t count = 0;
  for (const cv::Vec3b& pixel : cv::Mat3b(fine)) signature.samples[count++] = pixel[0];
  for (const cv::Vec3b& pixel : cv::Mat3b(coarse)) {
    signature.samples[count++] = pixel[1];
    signature.samples[count++] = pixel[2];
  }
  return signature;
}

}  // namespace

VideoFingerprint compute_fingerprint(SampleSource& source, size_t index) {
  const auto sequence = source.get_sequence_info(index);
  const auto stride = std::max<size_t>(std::lround(sequence->fps / kFingerprintFps), 1);
  VideoFingerprint fingerprint{sequence->eye_id, sequence->details.contains("settings"),
                               sequence->fps / static_cast<double>(stride)};
  if (!sequence->streams.contains(Stream::microscope)) return fingerprint;
  const std::vector<FrameRef> frames = frame_range(index, 0, sequence->frames(), stride);
  fingerprint.frames.resize(frames.size());
  parallel_for((frames.size() + kFramesPerRead - 1) / kFramesPerRead, [&](size_t chunk) {
    const size_t first = chunk * kFramesPerRead;
    const auto refs = std::span(frames).subspan(first, std::min(kFramesPerRead, frames.size() - first));
    const ImageBatch images = source.read(refs, std::array{Stream::microscope}).at(Stream::microscope);
    for (size_t i = 0; i < refs.size(); ++i)
      fingerprint.frames[first + i] = compute_signature(images.frame(i), images.shape);
  });
  return fingerprint;
}

const VideoFingerprint& get_fingerprint(SampleSource& source, size_t index) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, size_t>, VideoFingerprint> cache;
  const std::pair key(source.get_metadata().at("contents_sha256").get<std::string>(), index);
  if (const std::scoped_lock lock(mutex); cache.contains(key)) return cache.at(key);
  VideoFingerprint fingerprint = compute_fingerprint(source, index);
  const std::scoped_lock lock(mutex);
  return cache.try_emplace(key, std::move(fingerprint)).first->second;
}

std::string serialize_fingerprints(std::span<const VideoFingerprint> fingerprints) {
  Json records = Json::array();
  for (const VideoFingerprint& fingerprint : fingerprints) {
    std::vector<uint8_t> samples;
    for (const FrameSignature& frame : fingerprint.frames) samples.append_range(frame.samples);
    records.push_back({{"eye_id", fingerprint.eye_id},
                       {"is_generated", fingerprint.is_generated},
                       {"fps", fingerprint.fps},
                       {"frames", Json::binary(std::move(samples))}});
  }
  std::string bytes;
  Json::to_cbor(records, bytes);
  return bytes;
}

std::vector<VideoFingerprint> parse_fingerprints(std::string_view bytes, const fs::path& path) {
  std::vector<VideoFingerprint> fingerprints;
  try {
    for (const Json& record : Json::from_cbor(bytes)) {
      VideoFingerprint& fingerprint = fingerprints.emplace_back(
          VideoFingerprint{record.at("eye_id"), record.at("is_generated"), record.at("fps"), {}});
      const std::vector<uint8_t>& samples = record.at("frames").get_binary();
      if (samples.size() % FrameSignature::kSize != 0 || !(fingerprint.fps > 0))
        throw InputError("{}: the fingerprint of {} has a partial frame or no fps", path, fingerprint.eye_id);
      fingerprint.frames.resize(samples.size() / FrameSignature::kSize);
      std::ranges::copy(std::as_bytes(std::span(samples)),
                        std::as_writable_bytes(std::span(fingerprint.frames)).begin());
    }
  } catch (const Json::exception& error) {
    throw InputError("{}: {}", path, error.what());
  }
  return fingerprints;
}

}  // namespace vitreo
