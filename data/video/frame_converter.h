#pragma once

extern "C" {
#include <libavfilter/avfilter.h>
}

#include <map>
#include <opencv2/core.hpp>

#include "data/video/decoder.h"
#include "data/video/sampling.h"

namespace vitreo {

/// Converts decoded frames to the RGB images that a player shows for the left eye, with one libavfilter graph:
/// deinterlace, take one view, scale, map to standard dynamic range, rotate.
class FrameConverter {
 public:
  /// Reads the tags of the track and of its `first` frame.
  FrameConverter(const Decoder& decoder, AVFrame& first, StereoLayout stereo);

  /// The size of one view, upright and with square pixels.
  cv::Size2d get_display_size() const {
    return transposed_ ? cv::Size2d(view_size_.height, view_size_.width) : view_size_;
  }

  /// `previous` and `next` are the neighbours of `frame`, for deinterlacing; either may be `frame` itself.
  cv::Mat convert(const AVFrame& previous, const AVFrame& frame, const AVFrame& next, cv::Size size);

  /// The conversions that were applied so far, other than scaling and rotation.
  std::vector<std::string> list_conversions() const;

 private:
  struct Graph {
    AvPointer<AVFilterGraph, avfilter_graph_free> filters;
    AVFilterContext* source = nullptr;
    AVFilterContext* sink = nullptr;
    int64_t input_count = 0;
  };

  void read_stereo_tags(const Decoder& decoder, const AVFrame& first);
  std::string describe_filters(const AVFrame& frame, cv::Size size) const;
  Graph& get_graph(const AVFrame& frame, cv::Size size);
  void send_frame(Graph& graph, const AVFrame& frame, bool deinterlace) const;
  void check_status(int status) const;

  fs::path path_;
  AVFieldOrder field_order_;
  StereoLayout stereo_;
  bool is_left_view_second_ = false;
  bool transposed_ = false;
  bool mirror_x_ = false;
  bool mirror_y_ = false;
  bool has_interlaced_frames_ = false;
  bool has_hdr_frames_ = false;
  double white_level_;
  cv::Size2d view_size_;
  std::map<std::string, Graph> graphs_;  ///< By their input format and filters.
};

}  // namespace vitreo
