#include <climits>
#include <fstream>

#include <cstring>
#include "core/error.h"
#include "core/log.h"
#include "data/dataset/format.h"
#include "data/exporting/exports.h"
#include "data/exporting/files.h"
#include "data/masks.h"

namespace vitreo {
namespace {

const std::vector<std::string> kKeypoints = {"tip", "jaw_a", "jaw_b"};

/// The pixels of one class, as runs down the columns that start with a gap.
struct Region {
  void add(int x, int first_y, int end_y, int height) {
    const int64_t first = int64_t{x} * height + first_y;
    if (runs.empty() || first > end) runs.insert(runs.end(), {first - end, 0});
    runs.back() += end_y - first_y;
    end = first + end_y - first_y;
    area += end_y - first_y;
    box = {std::min(box[0], x), std::min(box[1], first_y), x + 1, std::max(box[3], end_y)};
  }

  std::vector<int64_t> runs;
  int64_t end = 0;
  int64_t area = 0;
  std::array<int, 4> box = {INT_MAX, INT_MAX, 0, 0};
};

std::map<int, Region> regions_in(std::span<const uint8_t> mask, ImageShape shape) {
  std::map<int, Region> regions;
  for (int x = 0; x < shape.width; ++x) {
    const auto at = [&](int y) { return mask[static_cast<size_t>(y) * shape.width + x]; };
    for (int first = 0, y = 1; y <= shape.height; ++y) {
      if (y < shape.height && at(y) == at(first)) continue;
      if (at(first) != 0) regions[at(first)].add(x, first, y, shape.height);
      first = y;
    }
  }
  return regions;
}

/// COCO's compressed form: each run less the one before last, in signed groups of five bits.
std::string spell_runs(const std::vector<int64_t>& runs) {
  std::string text;
  for (size_t i = 0; i < runs.size(); ++i) {
    int64_t value = runs[i] - (i > 2 ? runs[i - 2] : 0);
    for (bool more = true; more; value >>= 5) {
      more = value < -16 || value > 15;
      text += static_cast<char>('0' + (value & 31) + (more ? 32 : 0));
    }
  }
  return text;
}

/// COCO's origin is the corner of the first pixel, not its centre.
void add_keypoints(Json& annotation, const LabelTable& labels, size_t frame, Stream stream, bool working) {
  int known = 0;
  for (const std::string& point : kKeypoints) {
    const bool seen = working && (stream == Stream::microscope || (stream == Stream::oct_along && point == "tip"));
    const double x = labels.number(stream == Stream::microscope ? point + "_x_px" : "oct_tip_column", frame);
    const double y = labels.number(stream == Stream::microscope ? point + "_y_px" : "oct_tip_row", frame);
    const bool there = seen && !std::isnan(x + y);
    for (const Json& value : there ? Json{x + 0.5, y + 0.5, 2} : Json{0, 0, 0})
      annotation["keypoints"].push_back(value);
    known += there ? 1 : 0;
  }
  annotation["num_keypoints"] = known;
}

/// One stream's file of annotations. It is written as it goes, since it may outgrow the memory.
class CocoFile {
 public:
  CocoFile(Dataset& dataset, Stream stream, const fs::path& folder)
      : dataset_(dataset), stream_(stream), folder_(folder), classes_(dataset.get_metadata().at("mask_classes")) {}

  void write(const fs::path& path) {
    Json categories = Json::array();
    for (const auto& [name, id] : classes_.items()) {
      if (id != 0)
        categories.push_back({{"id", id}, {"name", name}, {"keypoints", kKeypoints}, {"skeleton", {{1, 2}, {1, 3}}}});
    }
    file_.open(partial_path(path));
    file_ << R"({"info": {"description": "Simulated by Vitreo"}, "licenses": [], "categories": )" << categories;
    write_list("images", &CocoFile::add_images);
    write_list("annotations", &CocoFile::add_annotations);
    file_ << "}\n";
    file_.close();
    if (!file_) throw Failure("{}: cannot write: {}", path, std::strerror(errno));
    publish(partial_path(path), path);
  }

 private:
  void write_list(const char* name, void (CocoFile::*add)(size_t, size_t)) {
    file_ << ",\n\"" << name << "\": [";
    written_ = 0;
    Progress progress(fmt::format("{} {}", name_of(stream_), name), dataset_.size(), "sequences");
    for (size_t index = 0, first_image = 1; index < dataset_.size(); first_image += dataset_.frames(index++)) {
      (this->*add)(index, first_image);
      progress.advance();
    }
    file_ << ']';
  }

  void put(Json entry) {
    entry["id"] = ++written_;
    file_ << (written_ > 1 ? ",\n" : "\n") << entry;
  }

  void add_images(size_t index, size_t /*first_image*/) {
    const auto sequence = dataset_.get_sequence_info(index);
    const auto name = [&](size_t frame) { return dataset_format::member_name(*sequence, frame, stream_); };
    write_folder(folder_ / name_of(stream_) / sequence->id, [&](const PutFile& put_file) {
      for (size_t frame = 0; frame < sequence->frames(); ++frame)
        put_file(name(frame), dataset_.file(index, frame, stream_));
    });
    const ImageShape shape = sequence->streams.at(stream_);
    for (size_t frame = 0; frame < sequence->frames(); ++frame) {
      put({{"file_name", sequence->id + '/' + name(frame)},
           {"width", shape.width},
           {"height", shape.height},
           {"sequence", sequence->id},
           {"eye_id", sequence->eye_id},
           {"frame", frame}});
    }
  }

  void add_annotations(size_t index, size_t first_image) {
    const auto sequence = dataset_.get_sequence_info(index);
    const Stream mask = mask_of(stream_);
    std::vector<std::vector<Json>> by_frame(sequence->frames());
    for_runs_of_frames(sequence->frames(), [&](size_t first, size_t end) {
      const ImageBatch masks = dataset_.read(frame_range(index, first, end), std::array{mask}).at(mask);
      for (size_t frame = first; frame < end; ++frame)
        by_frame[frame] =
            annotations_of(masks.frame(frame - first), masks.shape, sequence->labels, frame, first_image + frame);
    });
    for (std::vector<Json>& annotations : by_frame) {
      for (Json& annotation : annotations) put(std::move(annotation));
    }
  }

  std::vector<Json> annotations_of(std::span<const uint8_t> mask, ImageShape shape, const LabelTable& labels,
                                   size_t frame, size_t image) const {
    const int instrument = classes_.value(labels.text("instrument", frame), 0);
    std::vector<Json> annotations;
    for (auto& [id, region] : regions_in(mask, shape)) {
      if (std::cmp_less(region.end, mask.size())) region.runs.push_back(std::ssize(mask) - region.end);
      const auto [left, top, right, bottom] = region.box;
      Json& annotation = annotations.emplace_back(
          Json{{"image_id", image},
               {"category_id", id},
               {"iscrowd", 0},
               {"area", region.area},
               {"bbox", {left, top, right - left, bottom - top}},
               {"segmentation", {{"size", {shape.height, shape.width}}, {"counts", spell_runs(region.runs)}}}});
      add_keypoints(annotation, labels, frame, stream_, id == instrument);
    }
    return annotations;
  }

  Dataset& dataset_;
  Stream stream_;
  const fs::path& folder_;
  Json classes_;
  std::ofstream file_;
  size_t written_ = 0;
};

}  // namespace

void export_coco(Dataset& dataset, const fs::path& directory) {
  fs::create_directories(directory / "annotations");
  const auto first = dataset.get_sequence_info(0);
  for (const Stream stream : first->main_streams()) {
    const fs::path path = directory / "annotations" / (name_of(stream) + ".json");
    if (first->streams.contains(mask_of(stream)) && !fs::exists(path)) CocoFile(dataset, stream, directory).write(path);
  }
}

}  // namespace vitreo
