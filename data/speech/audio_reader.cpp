#include "data/speech/audio_reader.h"

extern "C" {
#include <libswresample/swresample.h>
}

#include "core/error.h"
#include "data/video/decoder.h"
#include "data/video/video_reader.h"

namespace vitreo {

struct AudioReader::State {
  explicit State(const fs::path& video) : decoder(video, AVMEDIA_TYPE_AUDIO) {}

  /// Replaces `mono` with the next stretch of sound, and works out the silence before it.
  bool decode() {
    constexpr int64_t kJitter = kRate / 20;
    const auto time_s = decoder.has_track() ? decoder.next(*frame) : std::nullopt;
    if (!time_s || *time_s > kLongestVideoS) return false;
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    if (convert() < 0) {
      swr_close(resampler.get());  // a broadcast may change its rate or channels
      if (const int status = convert(); status < 0) {
        throw InputError("{}: its sound cannot be converted ({})", decoder.path(), av_error_text(status));
      }
    }
    const int64_t gap = std::llround(*time_s * kRate) - position;
    silence = gap > kJitter ? gap : 0;
    if (gap < -kJitter) mono->nb_samples = 0;
    position += silence + mono->nb_samples;
    return true;
  }

  int convert() const {
    av_frame_unref(mono.get());
    av_channel_layout_default(&mono->ch_layout, 1);
    mono->sample_rate = kRate;
    mono->format = AV_SAMPLE_FMT_FLT;
    return swr_convert_frame(resampler.get(), mono.get(), frame.get());
  }

  Decoder decoder;
  AvPointer<SwrContext, swr_free> resampler{swr_alloc()};
  FramePointer frame{av_frame_alloc()};
  FramePointer mono{av_frame_alloc()};
  int64_t position = 0;
  int64_t silence = 0;
};

AudioReader::AudioReader(const fs::path& video) : state_(std::make_unique<State>(video)) {}

AudioReader::~AudioReader() = default;

bool AudioReader::fill(std::vector<float>& samples, size_t count) {
  State& state = *state_;
  while (samples.size() < count) {
    if (state.silence > 0) {
      const int64_t taken = std::min<int64_t>(state.silence, count - samples.size());
      samples.resize(samples.size() + taken);
      state.silence -= taken;
    } else if (state.mono->nb_samples > 0) {
      const auto* sound = reinterpret_cast<const float*>(state.mono->data[0]);
      samples.insert(samples.end(), sound, sound + std::exchange(state.mono->nb_samples, 0));
    } else if (!state.decode()) {
      return false;
    }
  }
  return true;
}

}  // namespace vitreo
