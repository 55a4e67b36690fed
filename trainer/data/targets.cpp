#include "trainer/data/targets.h"

#include <torch/torch.h>

#include "eval/metrics/presence.h"
#include "trainer/data/preprocessing.h"

namespace vitreo {
namespace {

double get_scan_loss_db(const LabelTable& labels, size_t frame) {
  if (labels.number("oct_present", frame) == 0) return kMissing;
  // From outside the eye, the scans show only noise.
  return labels.text("view", frame) == "outside" ? 2 * kBlindingLossDb
                                                 : std::fmax(labels.number("oct_loss_db", frame), 0);
}

/// NaN outside the image.
double rescale_coordinate(double pixel, int source_size, int output_size) {
  return pixel >= -0.5 && pixel <= source_size - 0.5 ? (pixel + 0.5) * output_size / source_size - 0.5 : kMissing;
}

}  // namespace

Tensor compute_targets(const Sequence& sequence, size_t stride, const InputSettings& input,
                       const std::vector<std::string>& phases) {
  const CentreCrop crop(sequence.streams.at(streams_seen(sequence)[0]));
  const int row_count = has_scans(sequence) ? sequence.streams.at(Stream::oct_along).height : 1;
  const PresenceLabels presence = get_presence_labels(sequence.labels);
  std::vector<float> values;
  for (size_t frame = 0; frame < sequence.frames(); frame += stride) {
    const auto get_label = [&](std::string_view column) { return sequence.labels.number(column, frame); };
    const auto phase = std::ranges::find(phases, sequence.labels.text("phase", frame));
    values.insert(values.end(),
                  {static_cast<float>(get_label("jaw_closure")), static_cast<float>(get_label("distance_um"))});
    for (const std::string point : {"tip", "jaw_a", "jaw_b", "shadow"}) {
      const double x = rescale_coordinate(get_label(point + "_x_px") - crop.left, crop.side, input.image_px);
      const double y = rescale_coordinate(get_label(point + "_y_px") - crop.top, crop.side, input.image_px);
      // A point is missing if either coordinate is.
      values.insert(values.end(), {static_cast<float>(x + 0 * y), static_cast<float>(y + 0 * x)});
    }
    values.append_range(std::array<double, kTargets - kKnowsTools>{
        sequence.labels.has("tip_x_px") ? 1.0 : 0.0,
        rescale_coordinate(get_label("oct_tip_row"), row_count, input.scan_px.height),
        rescale_coordinate(get_label("oct_surface_row"), row_count, input.scan_px.height),
        phase == phases.end() ? kMissing : static_cast<double>(phase - phases.begin()),
        static_cast<double>(Key().child(sequence.labels.text("instrument", frame)).bits32() >> 8U),
        sequence.oct_um_per_row * row_count / 1000, get_scan_loss_db(sequence.labels, frame),
        presence.instrument[frame], presence.forceps[frame]});
  }
  return torch::tensor(values).view({-1, kTargets});
}

}  // namespace vitreo
