#include "data/video/video_files.h"

#include <unistd.h>

#include <cstring>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "core/text.h"
#include "data/image.h"
#include "data/importing/footage.h"
#include "data/video/video_reader.h"

namespace vitreo {
namespace {

/// Unlike tmpfile, this heeds TMPDIR.
FILE* nameless_file() {
  std::string path = fs::temp_directory_path() / "vitreo-XXXXXX";
  FILE* file = fdopen(mkstemp(path.data()), "r+");
  if (file == nullptr) throw Failure("{}: cannot write: {}", fs::temp_directory_path(), std::strerror(errno));
  fs::remove(path);
  return file;
}

}  // namespace

VideoFiles::VideoFiles(std::vector<fs::path> files, const Sampling& sampling)
    : files_(std::move(files)), sampling_(sampling), spool_(nameless_file(), std::fclose) {
  for (const fs::path& file : files_) eye_ids_.push_back(eye_id_of({file}));
}

Json VideoFiles::get_metadata() const {
  return {{"phases", Json::array()},
          {"simulated", false},
          {"sampling", sampling_},
          {"contents_sha256", sha256(Json(eye_ids_).dump())}};
}

std::string VideoFiles::id(size_t sequence) const { return valid_text(files_.at(sequence).stem()); }

std::shared_ptr<const Sequence> VideoFiles::get_sequence_info(size_t sequence) {
  return sequences_.get(sequence, [&] {
    const VideoReader reader(files_.at(sequence), sampling_);
    const auto stated = static_cast<size_t>(std::ceil(reader.duration_s() * sampling_.fps - 1e-3));
    std::vector<double> times_s(stated > 0 && reader.knows_duration() ? stated : spooled(sequence)->size());
    for (size_t frame = 0; frame < times_s.size(); ++frame) times_s[frame] = static_cast<double>(frame) / sampling_.fps;
    Sequence described{id(sequence), eye_id(sequence), sampling_.fps, kMissing, {{Stream::microscope, reader.shape()}}};
    described.labels.add("time_s", std::move(times_s), 6);
    return described;
  });
}

std::shared_ptr<const std::vector<VideoFiles::Spooled>> VideoFiles::spooled(size_t sequence) {
  return pictures_.get(sequence, [&] {
    std::vector<Spooled> pictures;
    VideoReader reader(files_.at(sequence), sampling_);
    while (const auto frame = reader.next()) {
      const std::string jpeg = encode_image(frame->rgb, frame->shape, ImageFormat::jpg);
      pictures.push_back({spool_end_.fetch_add(std::ssize(jpeg)), jpeg.size()});
      if (pwrite(fileno(spool_.get()), jpeg.data(), jpeg.size(), pictures.back().offset) != std::ssize(jpeg))
        throw Failure("{}: has no room for the decoded videos; set TMPDIR", fs::temp_directory_path());
    }
    if (pictures.empty()) throw InputError("{}: has no frames", files_[sequence]);
    return pictures;
  });
}

Batch VideoFiles::read(std::span<const FrameRef> frames, std::span<const Stream> streams) {
  check_invariant(streams.size() == 1 && streams[0] == Stream::microscope,
                  "only the microscope is asked of a video file");
  Batch batch;
  for (const FrameRef& ref : frames)
    add_to_batch(batch, Stream::microscope, get_sequence_info(ref.sequence)->streams.at(Stream::microscope),
                 frames.size());
  parallel_for(frames.size(), [&](size_t i) {
    const auto pictures = spooled(frames[i].sequence);
    // A file may state a length a little past its last frame, which a player then holds.
    const Spooled place = pictures->at(std::min(frames[i].frame, pictures->size() - 1));
    std::string jpeg(place.bytes, '\0');
    const ImageBatch& images = batch.at(Stream::microscope);
    if (pread(fileno(spool_.get()), jpeg.data(), jpeg.size(), place.offset) != std::ssize(jpeg) ||
        !decode_image(jpeg, images.shape, images.frame(i)))
      throw Failure("{}: cannot read a temporary file back", fs::temp_directory_path());
  });
  return batch;
}

}  // namespace vitreo
