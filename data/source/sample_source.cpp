#include "data/source/sample_source.h"

namespace vitreo {

std::vector<FrameRef> frame_range(size_t sequence, size_t first, size_t end, size_t step) {
  std::vector<FrameRef> frames;
  for (size_t frame = first; frame < end; frame += step) frames.push_back({sequence, frame});
  return frames;
}

}  // namespace vitreo
