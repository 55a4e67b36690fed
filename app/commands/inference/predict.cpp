#include "app/commands/inference/predict.h"

#include "app/commands/inference/prediction_session.h"
#include "app/visualization/overlay.h"
#include "core/error.h"
#include "core/log.h"
#include "core/output_folder.h"
#include "data/image.h"
#include "eval/report/timeline.h"

namespace vitreo {
namespace {

constexpr size_t kMaxTimelineImages = 24;
constexpr const char* kSimulatedNotice = "This is a simulated operation. Vitreo is not a medical device.";

/// Keeps evenly spaced frames of a video whose length is not known yet.
class Pictures {
 public:
  void offer(const ImageBatch& images) {
    for (size_t i = 0; i < images.count; ++i, ++frames_) {
      if (frames_ % spacing_ != 0) continue;
      jpegs[frames_] = encode_image(images.frame(i), images.shape, ImageFormat::jpg, 70);
      if (jpegs.size() <= kMaxTimelineImages) continue;
      spacing_ *= 2;
      std::erase_if(jpegs, [&](const auto& picture) { return picture.first % spacing_ != 0; });
    }
  }

  std::map<size_t, std::string> jpegs;

 private:
  size_t frames_ = 0;
  size_t spacing_ = 1;
};

Timeline watch(const TrainedModel& model, const VideoInput& video, bool online) {
  const Run& run = model.run();
  Pictures pictures;
  auto [table, duration_s, method, scan_notice] =
      model.watch(video, online, [&](const Batch& frames) { pictures.offer(frames.at(Stream::microscope)); });
  const char* how = online                ? "the microscope, frame by frame"
                    : !uses_scans(method) ? "the microscope"
                                          : "the microscope and iOCT";
  return {video.name,
          fmt::format("Predicted by {} from {}, at {:g} frames a second. {} {}", run.folder, how, video.fps,
                      scan_notice, fmt::join(run.notes, " ")),
          video.simulated ? kSimulatedNotice : kRealVideoNotice,
          run.phases,
          std::move(table),
          duration_s,
          std::move(pictures.jpegs)};
}

}  // namespace

std::vector<fs::path> predict(const PredictOptions& options) {
  const PredictionSession session(options);
  const auto& [videos, unread_folders] = session.found;
  const Run& run = session.model.run();
  session.model.method_for(false, options.online);  // refuses before anything is written
  // Any video may be added to the folder later, so each has a receipt of its own.
  const OutputFolder out(
      options.out,
      {{"weights_sha256", sha256_of_file(run.weights())}, {"sampling", session.sampling}, {"online", options.online}});
  if (!videos[0].simulated) log_line(kRealVideoNotice);
  session.log_missing_presence_heads();

  std::vector<fs::path> pages;
  for (const VideoInput& video : videos) {
    const auto file = [&](const char* extension) { return out.path() / (video.name + extension); };
    const fs::path receipt = out.path() / ("." + video.name + ".json");
    try {
      const bool done = fs::exists(receipt);
      if (done && read_json(receipt) != video.get_identity())
        throw InputError("{}: holds the results of another video named {}; choose another --out", options.out,
                         video.name);
      if (options.overlay && fs::exists(file(".mp4")) && !done)
        throw InputError("{}: was not made by this command; move it, or choose another --out", file(".mp4"));
      if (!done || !fs::exists(file(".csv")) || !fs::exists(file(".html"))) {
        const Timeline timeline = watch(session.model, video, options.online);
        write_file(file(".csv"), timeline.predicted.to_csv());
        write_timeline(file(".html"), timeline);
        write_json(receipt, video.get_identity());
      }
      if (options.overlay && !fs::exists(file(".mp4"))) {
        write_overlay(file(".mp4"), video, LabelTable::read_csv(file(".csv")), run.phases,
                      video.simulated ? kSimulatedNotice : kRealVideoNotice);
      }
      pages.push_back(file(".html"));
    } catch (const InputError& error) {
      if (videos.size() == 1) throw;
      log_line(error.what());
    }
  }
  if (pages.size() < videos.size())
    throw InputError("{} of {} videos were not predicted; the others are in {}", videos.size() - pages.size(),
                     videos.size(), options.out);
  if (unread_folders > 0)
    throw InputError("{}: has a folder that cannot be read; the other videos are in {}", options.media.inputs[0],
                     options.out);
  return pages;
}

}  // namespace vitreo
