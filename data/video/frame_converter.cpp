#include "data/video/frame_converter.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>
#include <libavutil/stereo3d.h>
}

#include <array>
#include <cstring>

#include "core/error.h"
#include "data/video/bit_depth.h"
#include "data/video/stereo.h"

namespace vitreo {
namespace {

constexpr double kWhite16 = 65535;

const AVPacketSideData* find_track_tag(const Decoder& decoder, AVPacketSideDataType type) {
  const AVCodecParameters& track = *decoder.stream().codecpar;
  return av_packet_side_data_get(track.coded_side_data, track.nb_coded_side_data, type);
}

/// Decodes the whole video, if its samples are 16-bit grey or RGB.
double measure_white_level(const fs::path& path, const AVFrame& first) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(first.format));
  const bool is_grey = format.nb_components < 3;
  if (format.comp[0].depth != 16 || (format.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 ||
      (!is_grey && (format.flags & AV_PIX_FMT_FLAG_RGB) == 0))
    return kWhite16;
  Decoder decoder(path, AVMEDIA_TYPE_VIDEO);
  const FramePointer frame(av_frame_alloc());
  double white_level = 0;
  std::vector<uint16_t> row;
  while (white_level < kWhite16 && decoder.next(*frame) && frame->format == first.format) {
    row.resize(frame->width);
    for (int y = 0; y < frame->height; ++y) {
      for (int component = 0; component < (is_grey ? 1 : 3); ++component) {
        av_read_image_line2(row.data(), const_cast<const uint8_t**>(frame->data), frame->linesize, &format, 0, y,
                            component, frame->width, 0, sizeof row[0]);
        white_level = std::max(white_level, infer_white_level(std::ranges::max(row)));
      }
    }
  }
  return white_level > 0 ? white_level : kWhite16;
}

bool is_hdr(const AVFrame& frame) {
  return frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67;
}

bool is_flagged_interlaced(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }

std::string describe_source(const AVFrame& frame) {
  return fmt::format("buffer@in=video_size={}x{}:pix_fmt={}:colorspace={}:range={}:time_base=1/25:pixel_aspect=1/1",
                     frame.width, frame.height, frame.format, static_cast<int>(frame.colorspace),
                     static_cast<int>(frame.color_range));
}

}  // namespace

FrameConverter::FrameConverter(const Decoder& decoder, AVFrame& first, StereoLayout stereo)
    : path_(decoder.path()),
      field_order_(decoder.stream().codecpar->field_order),
      stereo_(stereo),
      white_level_(measure_white_level(path_, first)) {
  if (stereo_ == StereoLayout::automatic) read_stereo_tags(decoder, first);
  const cv::Size2d packed_size(first.width * av_q2d(decoder.pixel_aspect(first)), first.height);
  stereo_ = resolve_stereo_layout(stereo_, packed_size);
  view_size_ = compute_view_size(stereo_, packed_size);

  const AVPacketSideData* tag = find_track_tag(decoder, AV_PKT_DATA_DISPLAYMATRIX);
  std::array<int32_t, 9> matrix = {1, 0, 0, 0, 1};
  if (tag != nullptr && tag->size >= sizeof matrix) std::memcpy(matrix.data(), tag->data, sizeof matrix);
  // The matrix takes the stored (x, y) to (m0 x + m3 y, m1 x + m4 y).
  transposed_ = std::abs(int64_t{matrix[1]}) > std::abs(int64_t{matrix[0]});
  mirror_x_ = matrix[transposed_ ? 3 : 0] < 0;
  mirror_y_ = matrix[transposed_ ? 1 : 4] < 0;
}

void FrameConverter::read_stereo_tags(const Decoder& decoder, const AVFrame& first) {
  AVStereo3D tag{};
  if (const AVFrameSideData* data = av_frame_get_side_data(&first, AV_FRAME_DATA_STEREO3D))
    std::memcpy(&tag, data->data, std::min(data->size, sizeof tag));
  if (const auto* data = find_track_tag(decoder, AV_PKT_DATA_STEREO3D); data != nullptr && tag.type == AV_STEREO3D_2D)
    std::memcpy(&tag, data->data, std::min(data->size, sizeof tag));
  is_left_view_second_ = (tag.flags & AV_STEREO3D_FLAG_INVERT) != 0;
  switch (tag.type) {
    case AV_STEREO3D_SIDEBYSIDE:
    case AV_STEREO3D_SIDEBYSIDE_QUINCUNX:
      stereo_ = StereoLayout::side_by_side;
      break;
    case AV_STEREO3D_TOPBOTTOM:
      stereo_ = StereoLayout::stacked;
      break;
    case AV_STEREO3D_LINES:
      stereo_ = StereoLayout::rows;
      break;
    case AV_STEREO3D_2D:
    case AV_STEREO3D_UNSPEC:
      stereo_ = parse_stereo_layout_in_name(path_);
      break;
    default:
      throw InputError(
          "{}: is tagged as 3D of the type '{}', which is not read; convert it with FFmpeg's stereo3d "
          "filter, and give --stereo none",
          path_, av_stereo3d_type_name(tag.type));
  }
}

std::string FrameConverter::describe_filters(const AVFrame& frame, cv::Size size) const {
  std::vector<std::string> filters = {describe_source(frame)};
  // Each frame is sent between its neighbours, which only serve as references.
  if (has_interlaced_frames_) filters.emplace_back("bwdif=mode=send_frame:deint=interlaced,select='eq(mod(n,3),1)'");
  if (stereo_ == StereoLayout::rows) {
    filters.push_back(fmt::format("field={}", is_left_view_second_ ? "bottom" : "top"));
  } else if (stereo_ != StereoLayout::none) {
    const cv::Rect view = locate_view(stereo_, {frame.width, frame.height}, is_left_view_second_);
    filters.push_back(fmt::format("crop={}:{}:{}:{}:exact=1", view.width, view.height, view.x, view.y));
  }
  filters.push_back(fmt::format("scale={}:{}:flags=area+full_chroma_int", transposed_ ? size.height : size.width,
                                transposed_ ? size.width : size.height));
  // Levels and colours are mapped after scaling, where there are fewer pixels.
  if (white_level_ < kWhite16) {
    filters.push_back(fmt::format("format=gbrp16le,lutrgb=r='{0}':g='{0}':b='{0}',scale",
                                  fmt::format("min(val*{},maxval)", kWhite16 / white_level_)));
  }
  if (is_hdr(frame) || frame.color_primaries == AVCOL_PRI_BT2020) {
    // The default intent maps reference white (ITU-R BT.2408) to white, so exposure matches standard-range video.
    filters.push_back(fmt::format("format=gbrp16le,scale={}out_primaries=bt709:out_transfer=bt709",
                                  frame.color_primaries == AVCOL_PRI_UNSPECIFIED ? "in_primaries=bt2020:" : ""));
  }
  // The scaler has vector code for planar RGB, but not for interleaved.
  filters.emplace_back("format=gbrp");
  if (transposed_) filters.emplace_back("transpose=cclock_flip");
  if (mirror_x_) filters.emplace_back("hflip");
  if (mirror_y_) filters.emplace_back("vflip,copy");
  return fmt::format("{},buffersink@out", fmt::join(filters, ","));
}

void FrameConverter::check_status(int status) const {
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (status < 0) throw InputError("{}: its frames cannot be converted to RGB ({})", path_, av_error_text(status));
}

FrameConverter::Graph& FrameConverter::get_graph(const AVFrame& frame, cv::Size size) {
  // A stream may change its format at any frame, and an online crop its size.
  constexpr size_t kMaxGraphCount = 4;
  const std::string description = describe_filters(frame, size);
  if (const auto cached = graphs_.find(description); cached != graphs_.end()) return cached->second;
  if (graphs_.size() == kMaxGraphCount) graphs_.clear();
  Graph graph{decltype(Graph::filters)(avfilter_graph_alloc())};
  graph.filters->nb_threads = 1;
  check_status(avfilter_graph_parse_ptr(graph.filters.get(), description.c_str(), nullptr, nullptr, nullptr));
  check_status(avfilter_graph_config(graph.filters.get(), nullptr));
  graph.source = avfilter_graph_get_filter(graph.filters.get(), "buffer@in");
  graph.sink = avfilter_graph_get_filter(graph.filters.get(), "buffersink@out");
  return graphs_[description] = std::move(graph);
}

void FrameConverter::send_frame(Graph& graph, const AVFrame& frame, bool deinterlace) const {
  const FramePointer input(av_frame_clone(&frame));
  if (!input) throw std::bad_alloc();
  // HDR metadata may differ between frames, and each change would rebuild the scaler's colour table.
  av_frame_side_data_free(&input->side_data, &input->nb_side_data);
  input->pts = graph.input_count++;
  input->repeat_pict = 0;
  input->flags &= ~AV_FRAME_FLAG_INTERLACED;
  if (deinterlace) input->flags |= AV_FRAME_FLAG_INTERLACED;
  if (!is_flagged_interlaced(frame) && (field_order_ == AV_FIELD_TT || field_order_ == AV_FIELD_TB))
    input->flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
  check_status(av_buffersrc_add_frame(graph.source, input.get()));
}

cv::Mat FrameConverter::convert(const AVFrame& previous, const AVFrame& frame, const AVFrame& next, cv::Size size) {
  // Some codecs have no flag in their frames, so the container's tag counts too.
  const bool is_interlaced =
      stereo_ != StereoLayout::rows && (is_flagged_interlaced(frame) || field_order_ > AV_FIELD_PROGRESSIVE);
  has_interlaced_frames_ = has_interlaced_frames_ || is_interlaced;
  has_hdr_frames_ = has_hdr_frames_ || is_hdr(frame);
  Graph& graph = get_graph(frame, size);
  const auto send_neighbour = [&](const AVFrame& neighbour) {
    if (has_interlaced_frames_)
      send_frame(graph, describe_source(neighbour) == describe_source(frame) ? neighbour : frame, false);
  };
  send_neighbour(previous);
  send_frame(graph, frame, is_interlaced);
  send_neighbour(next);

  const FramePointer output(av_frame_alloc());
  check_status(av_buffersink_get_frame(graph.sink, output.get()));
  const auto wrap_plane = [&](int index) { return cv::Mat(size, CV_8U, output->data[index], output->linesize[index]); };
  cv::Mat image;
  cv::merge(std::array{wrap_plane(2), wrap_plane(0), wrap_plane(1)}, image);
  return image;
}

std::vector<std::string> FrameConverter::list_conversions() const {
  std::vector<std::string> conversions;
  if (has_interlaced_frames_) conversions.emplace_back("deinterlaced");
  if (stereo_ != StereoLayout::none) conversions.push_back("left view of " + name_of(stereo_));
  if (has_hdr_frames_) conversions.emplace_back("HDR mapped to standard range");
  if (white_level_ < kWhite16) conversions.push_back(fmt::format("white at {}", white_level_));
  return conversions;
}

}  // namespace vitreo
