#include "data/video/video_writer.h"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <array>

#include "core/error.h"
#include "core/parallel/threads.h"
#include "data/video/decoder.h"

namespace vitreo {

namespace {

void free_container(AVFormatContext** container) { avformat_free_context(*container); }

}  // namespace

struct VideoWriter::Encoder {
  void check(int status) const {
    if (status < 0) throw Failure("{}: cannot write the video: {}", path, av_error_text(status));
  }

  /// A null picture drains the encoder.
  void send(const AVFrame* picture) const {
    check(avcodec_send_frame(codec.get(), picture));
    while (true) {
      const int status = avcodec_receive_packet(codec.get(), packet.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status);
      packet->duration = 1;
      av_packet_rescale_ts(packet.get(), codec->time_base, container->streams[0]->time_base);
      check(av_interleaved_write_frame(container.get(), packet.get()));
    }
  }

  fs::path path;
  AvPointer<AVIOContext, avio_closep> file;
  AvPointer<AVFormatContext, free_container> container;
  AvPointer<AVCodecContext, avcodec_free_context> codec;
  FramePointer frame{av_frame_alloc()};
  AvPointer<AVPacket, av_packet_free> packet{av_packet_alloc()};
  AvPointer<SwsContext, sws_free_context> converter;
};

VideoWriter::VideoWriter(const fs::path& path, int width, int height, double fps)
    : encoder_(std::make_unique<Encoder>()) {
  check_invariant(width % 2 == 0 && height % 2 == 0, "4:2:0 video has an even size");
  av_log_set_level(AV_LOG_QUIET);
  Encoder& e = *encoder_;
  e.path = path;
  const AVCodec* h264 = avcodec_find_encoder_by_name("libx264");
  if (h264 == nullptr) throw Failure("this FFmpeg has no libx264 encoder; environment.yml names one that has");
  // The prefix keeps FFmpeg from reading a colon in the name as a protocol.
  const std::string url = "file:" + path.string();
  e.check(avformat_alloc_output_context2(std::out_ptr(e.container), nullptr, "mp4", url.c_str()));

  e.codec.reset(avcodec_alloc_context3(h264));
  e.codec->width = e.frame->width = width;
  e.codec->height = e.frame->height = height;
  e.frame->format = e.codec->pix_fmt = AV_PIX_FMT_YUV420P;
  e.codec->colorspace = AVCOL_SPC_SMPTE170M;
  e.codec->framerate = av_d2q(fps, 100000);
  e.codec->time_base = av_inv_q(e.codec->framerate);
  e.codec->thread_count = get_thread_budget();
  e.codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  e.check(av_opt_set(e.codec->priv_data, "preset", "veryfast", 0));
  e.check(avcodec_open2(e.codec.get(), h264, nullptr));
  e.check(av_frame_get_buffer(e.frame.get(), 0));
  e.frame->pts = 0;
  e.converter.reset(sws_getContext(width, height, AV_PIX_FMT_RGB24, width, height, AV_PIX_FMT_YUV420P, SWS_BILINEAR,
                                   nullptr, nullptr, nullptr));

  AVStream* stream = avformat_new_stream(e.container.get(), nullptr);
  stream->time_base = e.codec->time_base;
  e.check(avcodec_parameters_from_context(stream->codecpar, e.codec.get()));
  e.check(avio_open(std::out_ptr(e.file), url.c_str(), AVIO_FLAG_WRITE));
  e.container->pb = e.file.get();
  e.check(avformat_write_header(e.container.get(), nullptr));
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::add(std::span<const uint8_t> rgb) {
  const Encoder& e = *encoder_;
  const std::array<const uint8_t*, 4> planes = {rgb.data()};
  const std::array<int, 4> strides = {3 * e.frame->width};
  check_invariant(rgb.size() == static_cast<size_t>(strides[0]) * e.frame->height, "the frame has the video's size");
  e.check(av_frame_make_writable(e.frame.get()));
  e.check(sws_scale(e.converter.get(), planes.data(), strides.data(), 0, e.frame->height, e.frame->data,
                    e.frame->linesize));
  e.send(e.frame.get());
  ++e.frame->pts;
}

void VideoWriter::finish() {
  const Encoder& e = *encoder_;
  e.send(nullptr);
  e.check(av_write_trailer(e.container.get()));
  e.check(avio_close(encoder_->file.release()));
}

}  // namespace vitreo
