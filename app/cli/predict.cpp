#include "app/commands/inference/predict.h"

#include "app/cli/media_options.h"
#include "core/error.h"

namespace vitreo::cli {
namespace {

void add_run_and_videos(CLI::App& command, RunOnVideos& options) {
  command.add_option("RUN", options.run, "A trained run's folder")->required();
  command.add_option("VIDEO", options.media.inputs, "A dataset, or videos, frames or FIDO scenarios as for `import`")
      ->type_name("")
      ->required();
  command
      .add_option("--fps", options.fps,
                  "Frames a second to look at; by default as the run's videos were imported, or 5")
      ->transform(number_within(0.01, 1000));
  add_crop_option(
      command, [&](const Crop& crop) { options.crop = crop; }, "By default as the run's videos were imported");
  add_media_options(command, options.media);
  add_set_option(command, options.sets);
}

}  // namespace

void add_predict(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("predict", "Give the phase, jaw closure and distance all through a video");
  const auto options = std::make_shared<PredictOptions>();
  add_run_and_videos(command, *options);
  command.add_option("--out", options->out, "The folder for each video's CSV and timeline page")
      ->type_name("DIR")
      ->required();
  command.add_flag("--online", options->online, "Answer frame by frame, from the past alone");
  command.add_flag("--overlay", options->overlay, "Also write the video with its predictions drawn on");
  command.footer("Example:\n  vitreo predict runs/study case12.mp4 --out predicted --overlay");
  command.callback([=] { fmt::println("{}", fmt::join(predict(*options), "\n")); });
}

void add_search(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("search", "Find the moments that match a text");
  const auto options = std::make_shared<SearchOptions>();
  add_run_and_videos(command, *options);
  command.add_option("TEXT", options->text, "What to look for; the last argument");
  command.add_option("--top", options->top, "How many moments at most")
      ->transform(whole_number(1, 1'000'000))
      ->capture_default_str();
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  command.footer("Example:\n  vitreo search runs/study case12.mp4 \"the dye is washed out\"");
  command.callback([=] {
    // VIDEO takes every positional argument.
    std::vector<fs::path>& inputs = options->media.inputs;
    if (inputs.size() < 2) throw InputError("search needs RUN, VIDEO and TEXT");
    options->text = inputs.back();
    inputs.pop_back();
    Json rows = Json::array();
    for (const auto& [video, start_s, end_s, score] : search(*options)) {
      rows.push_back({{"video", video}, {"start_s", start_s}, {"end_s", end_s}, {"score", score}});
      if (json->count() == 0)
        fmt::println("{:6.3f}  {:>9} to {:9}  {}", score, spell_time(start_s), spell_time(end_s), video);
    }
    if (json->count() > 0) fmt::println("{}", rows.dump(2, ' ', false, Json::error_handler_t::replace));
  });
}

}  // namespace vitreo::cli
