#include "app/commands/preview.h"

#include "app/visualization/preview_drawing.h"
#include "app/visualization/viewer.h"
#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "data/dataset/dataset.h"
#include "data/image.h"
#include "data/masks.h"
#include "data/video/video_writer.h"
#include "sim/scene.h"
#include "sim/simulator.h"

namespace vitreo {
namespace {

constexpr size_t kMostLiveSequences = 10'000'000;

std::vector<Stream> shown_streams(const Sequence& sequence) {
  std::vector<Stream> streams = sequence.main_streams();
  if (streams.empty())
    throw InputError("sequence {} has no microscope, oct_along or oct_across stream to show", sequence.id);
  return streams;
}

std::unique_ptr<SampleSource> open_source(const PreviewOptions& options) {
  const fs::path path = options.source.name_or_path;
  if (!Dataset::is_at(path)) {
    if (fs::is_directory(path) && path.has_parent_path()) throw InputError("{}: is a folder, but not a dataset", path);
    return std::make_unique<Simulator>(load_scene(options.source), options.seed, kMostLiveSequences);
  }
  if (!options.source.sets.empty() || options.seed != 0)
    throw InputError("{}: is a dataset, which --set and --seed cannot change", path);
  return std::make_unique<Dataset>(path);
}

size_t find_sequence(const SampleSource& source, const std::string& wanted) {
  if (wanted.empty()) return 0;
  for (size_t index = 0; index < std::min<size_t>(source.size(), 1'000'000); ++index) {
    if (source.id(index) == wanted) return index;
  }
  const double number = parse_number(wanted).value_or(-1);
  if (number < 0 || number != std::floor(number) || number >= static_cast<double>(source.size())) {
    throw InputError("--sequence: there is no {:?}; the ids run from {} to {}", wanted, source.id(0),
                     source.id(source.size() - 1));
  }
  return static_cast<size_t>(number);
}

void write_video(SampleSource& source, size_t index, const fs::path& path) {
  constexpr size_t kChunk = 16;
  const auto sequence = source.get_sequence_info(index);
  const std::vector<Stream> streams = shown_streams(*sequence);
  const LabelPlot plot(*sequence, source.get_metadata().at("phases"), {kVideoPlotWidthPx, kVideoHeightPx});
  std::optional<VideoWriter> video;
  Progress progress("Previewing", sequence->frames(), "frames");
  const auto draw_chunk = [&](size_t chunk) {
    const auto frames = frame_range(index, chunk * kChunk, std::min((chunk + 1) * kChunk, sequence->frames()));
    const Batch batch = source.read(frames, streams);
    std::vector<cv::Mat> pictures(frames.size());
    for (size_t i = 0; i < frames.size(); ++i) pictures[i] = plot.beside_sensors(batch, i, *sequence, frames[i].frame);
    return pictures;
  };
  prefetch_ordered(0, (sequence->frames() + kChunk - 1) / kChunk, 1, draw_chunk,
                   [&](size_t /*chunk*/, const std::vector<cv::Mat>& pictures) {
                     if (!video) video.emplace(path, pictures[0].cols, pictures[0].rows, sequence->fps);
                     for (const cv::Mat& picture : pictures) video->add(bytes_of(picture));
                     progress.advance(pictures.size());
                   });
  if (video) video->finish();
}

ViewerOptions viewer_of(const PreviewOptions& options, SampleSource& source, size_t index) {
  ViewerOptions viewer{.title = options.source.name_or_path, .index = index, .run = options.run};
  Sequence shown = *source.get_sequence_info(index);
  if (const auto* live = dynamic_cast<const Simulator*>(&source)) {
    viewer.neighbours = 8;
    viewer.sampled = 500;
    viewer.settings_of = std::bind_front(&Simulator::settings, live);
    for (const Stream stream : shown_streams(shown)) shown.streams[mask_of(stream)] = {};
  } else {
    viewer.neighbours = std::min<size_t>(source.size(), 48);
    viewer.sampled = source.has_events() ? std::min<size_t>(source.size(), 500) : 0;
    viewer.settings_of = [&source](size_t other) { return source.get_sequence_info(other)->details.at("settings"); };
  }
  shown_streams(shown);
  viewer.streams = with_masks(shown);
  return viewer;
}

}  // namespace

std::string contact_sheet(SampleSource& source, size_t index) {
  constexpr size_t kColumns = 2;
  constexpr size_t kRows = 6;
  const auto sequence = source.get_sequence_info(index);
  const size_t count = std::min(kColumns * kRows, sequence->frames());
  std::vector<FrameRef> frames;
  std::vector<size_t> numbers;
  for (size_t i = 0; i < count; ++i) {
    numbers.push_back(middle_of_part(i, count, sequence->frames()));
    frames.push_back({index, numbers.back()});
  }
  const Batch batch = source.read(frames, shown_streams(*sequence));

  cv::Mat sheet;
  for (size_t first = 0; first < count; first += kColumns) {
    std::vector<cv::Mat> cells;
    for (size_t i = first; i < std::min(first + kColumns, count); ++i) {
      cv::Mat& cell = cells.emplace_back(sensor_strip(batch, i, 256));
      cell.push_back(caption(*sequence, numbers[i], cell.cols));
    }
    cells.resize(kColumns, cv::Mat::zeros(cells[0].size(), CV_8UC3));
    cv::Mat row;
    cv::hconcat(cells, row);
    sheet.push_back(row);
  }
  sheet.push_back(LabelPlot(*sequence, source.get_metadata().at("phases"), {sheet.cols, 300}).with_cursors(numbers));
  return encode_image(bytes_of(sheet), {sheet.cols, sheet.rows, 3}, ImageFormat::png);
}

void preview(const PreviewOptions& options) {
  const std::string extension = lower(options.out.extension().string());
  if (extension != ".png" && extension != ".mp4" && extension != ".html")
    throw InputError("{}: a preview is a .png, an .mp4 or an .html file", options.out);
  if (!options.run.empty() && extension != ".html") throw InputError("--run: needs an .html file as --out");
  if (fs::is_directory(options.out)) throw InputError("{}: is a folder", options.out);
  const auto source = open_source(options);
  const size_t index = find_sequence(*source, options.sequence);
  if (options.out.has_parent_path()) fs::create_directories(options.out.parent_path());

  const fs::path partial = partial_path(options.out);
  try {
    if (extension == ".png") {
      write_file(partial, contact_sheet(*source, index));
    } else if (extension == ".html") {
      write_viewer(partial, *source, viewer_of(options, *source, index));
    } else {
      write_video(*source, index, partial);
    }
    if (!options.overwrite && fs::exists(options.out) && sha256_of_file(options.out) != sha256_of_file(partial)) {
      throw InputError("{}: exists and shows something else; choose another --out, or add --overwrite", options.out);
    }
    publish(partial, options.out);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
}

}  // namespace vitreo
