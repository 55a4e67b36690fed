#pragma once

#include <memory>
#include <optional>
#include <span>

#include "data/sequence.h"
#include "data/video/sampling.h"

namespace vitreo {

constexpr double kLongestVideoS = 48 * 3600;

/// Refuses footage that is longer than that.
void check_length(const fs::path& footage, double length_s);

struct VideoFrame {
  double time_s = 0;
  ImageShape shape;
  std::span<const uint8_t> rgb;  ///< Valid until the reader is asked for the next frame.
};

/// The frames of a video as FrameConverter gives them, in bounded memory. Frame k is the one that a player shows at
/// k / fps seconds. A file that is no video, or that breaks off before its stated end, is an InputError.
class VideoReader {
 public:
  /// Unless online, `Crop::disc` first looks at a few frames from all over the video, and then crops every frame alike.
  VideoReader(const fs::path& video, const Sampling& sampling);

  /// Reads the files of one recording, in order, as one video.
  VideoReader(const std::vector<fs::path>& parts, const Sampling& sampling);
  ~VideoReader();
  VideoReader(const VideoReader&) = delete;
  VideoReader& operator=(const VideoReader&) = delete;

  /// Of every frame; under an online crop, of the latest. Width and height may be odd.
  ImageShape shape() const;

  /// What the file states, or else a guess, which may be 0; exact once `next` has reached the end.
  double duration_s() const;
  bool knows_duration() const;

  /// The video's own mean frame rate.
  double native_fps() const;

  std::optional<VideoFrame> next();

  /// When each part starts, as far as `next` has read.
  std::vector<double> get_part_starts_s() const;

  /// What was done to the frames so far, such as "deinterlaced", for the user to check.
  std::vector<std::string> list_conversions() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// When each of the video's own frames appears. They are decoded only if the clock may jump.
std::vector<double> frame_times_s(const fs::path& video);

/// The timecode of the first frame, or empty if the file states none.
std::string read_start_timecode(const fs::path& video);

/// Whether the name has the extension of a video. VideoReader itself goes by the contents.
bool is_video_file(const fs::path& path);

}  // namespace vitreo
