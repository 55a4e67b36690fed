#include "core/error.h"
#include "core/log.h"
#include "data/exporting/exports.h"
#include "data/exporting/fido_images.h"
#include "data/exporting/files.h"
#include "data/fido_layout.h"
#include "data/image.h"
#include "data/masks.h"

namespace vitreo {
namespace {

/// Nothing unless the frame has both a visible tip and its distance.
std::optional<std::array<double, 3>> get_ground_truth(const LabelTable& labels, size_t frame) {
  const std::array truth = {labels.number("tip_x_px", frame), labels.number("tip_y_px", frame),
                            labels.number("distance_um", frame)};
  return std::isnan(truth[0] + truth[1] + truth[2]) ? std::nullopt : std::optional(truth);
}

bool has_ground_truth(const Sequence& sequence) {
  return std::ranges::any_of(std::views::iota(0UZ, sequence.frames()),
                             [&](size_t frame) { return get_ground_truth(sequence.labels, frame).has_value(); });
}

std::string encode_png(const cv::Mat& image) {
  return encode_image({image.datastart, image.dataend}, {image.cols, image.rows, image.channels()}, ImageFormat::png);
}

Json describe_scenario(const Sequence& sequence) {
  Json metadata = {{"id", sequence.id},
                   {"eye_id", sequence.eye_id},
                   {"fps", sequence.fps},
                   {"oct_um_per_row", std::isnan(sequence.oct_um_per_row) ? Json() : Json(fido::kUmPerRow)}};
  if (sequence.details.contains("oct_um_per_column"))
    metadata["oct_um_per_column"] = sequence.details["oct_um_per_column"];
  return metadata;
}

/// A frame's labels, with positions in the exported B-scan's pixels.
Json convert_labels(const Sequence& sequence, size_t frame) {
  Json row = sequence.labels.row_json(frame);
  if (!sequence.streams.contains(Stream::oct_along)) return row;
  const ImageShape shape = sequence.streams.at(Stream::oct_along);
  const double scale =
      static_cast<double>(fido::get_resampled_row_count(shape.height, sequence.oct_um_per_row)) / shape.height;
  for (const char* name : {"oct_tip_row", "oct_surface_row"}) {
    if (row.contains(name)) row[name] = (sequence.labels.number(name, frame) + 0.5) * scale - 0.5;
  }
  if (row.contains("oct_tip_column"))
    row["oct_tip_column"] = shape.width - 1 - sequence.labels.number("oct_tip_column", frame);
  return row;
}

class ScenarioWriter {
 public:
  ScenarioWriter(SampleSource& source, size_t index, const KeypointProjector& project_keypoints, const PutFile& put)
      : source_(source), index_(index), project_keypoints_(project_keypoints), put_(put) {}

  void write() const {
    put_(fido::kMetadata, describe_scenario(*sequence_).dump(2) + '\n');
    const bool is_labelled = has_ground_truth(*sequence_);
    for_runs_of_frames(sequence_->frames(), [&](size_t first, size_t end) {
      const Batch batch = source_.read(frame_range(index_, first, end), with_masks(*sequence_));
      for (size_t frame = first; frame < end; ++frame) {
        const std::string frame_id = fmt::format("{:05}", frame);
        const fs::path directory = get_ground_truth(sequence_->labels, frame) ? "" : fido::kUnlabelled;
        put_(directory / fido::get_numerical_path(frame_id), make_numerical_json(frame).dump());
        for (const auto& [stream, images] : batch) {
          if (stream != Stream::microscope && sequence_->labels.number("oct_present", frame) == 0) continue;
          const cv::Mat image(images.shape.height, images.shape.width, CV_8UC(images.shape.channels),
                              images.frame(frame - first).data());
          write_image(image, stream, is_labelled ? directory : fs::path(), frame_id);
        }
      }
    });
  }

 private:
  Json make_numerical_json(size_t frame) const {
    Json json;
    if (const auto truth = get_ground_truth(sequence_->labels, frame)) {
      json[Json::json_pointer(fido::kTruth)] = *truth;
      json["Keypoints"]["Vasculature"] = Json::object();
      if (sequence_->labels.has("camera_focal_px")) {
        const auto [ends, shaft] = project_keypoints_(*sequence_, frame);
        const auto get_end = [&](size_t i) { return Json::array({ends.at(2 * i), ends.at(2 * i + 1)}); };
        // The first scan is mirrored, so its ends are swapped.
        json["Keypoints"]["iOCT Microscope Crosshair"] = {
            {"Start 0", get_end(1)}, {"End 0", get_end(0)}, {"Start 1", get_end(2)}, {"End 1", get_end(3)}};
        json["Keypoints"]["Cannula SRI"] = {{"Tip", Json::array({(*truth)[0], (*truth)[1]})}, {"Start", shaft}};
      }
    }
    json[fido::kLabels] = convert_labels(*sequence_, frame);
    return json;
  }

  void write_image(cv::Mat image, Stream stream, const fs::path& directory, const std::string& frame_id) const {
    if (stream == Stream::microscope_mask) {
      for (const auto& [stem, mask] : masks_.split_microscope_mask(image))
        put_(directory / fido::kMicroscope / frame_id / fido::kMasks / (stem + ".png"), encode_png(mask));
      return;
    }
    if (stream != Stream::microscope) image = fido::convert_scan(image, stream, sequence_->oct_um_per_row);
    if (is_mask(stream)) image = masks_.convert_scan_mask(image);
    put_(directory / fido::get_image_path(stream, frame_id), encode_png(image));
  }

  SampleSource& source_;
  size_t index_;
  const KeypointProjector& project_keypoints_;
  const PutFile& put_;
  std::shared_ptr<const Sequence> sequence_ = source_.get_sequence_info(index_);
  fido::MaskConverter masks_{source_.get_metadata().value("mask_classes", Json::object())};
};

}  // namespace

void export_fido(SampleSource& source, const KeypointProjector& project_keypoints, const fs::path& directory) {
  const auto get_name = [](size_t index) { return fmt::format("Scenario_{:02}", index + 1); };
  Json metadata = {{"simulated", source.is_simulated()}, {"mask_classes", fido::MaskConverter::get_scan_classes()}};
  std::vector<size_t> labelled;
  std::vector<size_t> unlabelled;
  for (size_t index = 0; index < source.size(); ++index) {
    const auto sequence = source.get_sequence_info(index);
    if (!sequence->streams.contains(Stream::microscope))
      throw InputError("sequence {} has no microscope stream", sequence->id);
    (has_ground_truth(*sequence) ? labelled : unlabelled).push_back(index);
    metadata["scenarios"][get_name(index)] = describe_scenario(*sequence);
  }
  if (labelled.empty()) log("No frame has a tip and its distance, so the export has no ground truth to score against");

  Progress progress("Exporting", source.size(), "sequences");
  const auto write_scenarios = [&](const std::vector<size_t>& indices, const fs::path& parent) {
    for (const size_t index : indices) {
      write_folder(parent / get_name(index),
                   [&](const PutFile& put) { ScenarioWriter(source, index, project_keypoints, put).write(); });
      progress.advance();
    }
  };
  write_scenarios(labelled, directory);
  // The challenge's code takes every directory at the top for a scenario, and fails if one has no ground truth.
  write_scenarios(unlabelled, labelled.empty() ? directory : directory / get_name(labelled[0]) / fido::kUnlabelled);
  write_json(directory / fido::kMetadata, metadata);
}

}  // namespace vitreo
