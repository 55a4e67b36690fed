#include "app/commands/import/import.h"

#include "app/cli/media_options.h"
#include "core/error.h"
#include "core/log.h"

namespace vitreo::cli {
namespace {

void add_picture_options(CLI::App& command, ImportOptions& options) {
  const auto add_rate = [&](const char* name, double& rate, const char* help) {
    return command.add_option(name, rate, help)->type_name("F")->transform(number_within(0.01, 1000));
  };
  add_rate("--fps", options.sampling.fps, "Frames to keep per second")->capture_default_str();
  add_rate("--label-fps", options.label_fps, "The rate of frame numbers in annotations, if not the video's own");
  command.add_option("--size", options.sampling.short_side_px, "The shorter side in pixels; never enlarged")
      ->type_name("PX")
      ->transform(whole_number(16, 8192))
      ->capture_default_str();
  add_crop_option(
      command, [&](const Crop& crop) { options.sampling.crop = crop; },
      "Keep only the microscope's lit disc, or a rectangle");
  add_media_options(command, options.media);
}

void add_annotation_options(CLI::App& command, ImportOptions& options) {
  const auto add_path = [&](AnnotationKind kind, const char* help) {
    return command.add_option("--" + name_of(kind), options.annotations[kind], help)->type_name("PATH");
  };
  CLI::Option* phases = add_path(AnnotationKind::phases, "Phases as segments, starts or one a frame");
  add_columns_option(command, options.phase_columns, "--columns", "The columns of --phases")->needs(phases);
  command.add_option("--phase-map", options.phase_map, "Rows of a phase as written and the name to use")
      ->type_name("FILE");
  add_path(AnnotationKind::narration, "SRT, WebVTT, Whisper's JSON or CSV; subtitles beside a video are found anyway");
  add_path(AnnotationKind::keysteps, "Timed milestones; drafted into DATA/drafts if not given");
  add_path(AnnotationKind::abstract, "A text about each whole video");
  CLI::Option* transcribe =
      command.add_flag("--transcribe", options.transcribe, "Transcribe the videos that have no narration");
  command.add_option("--whisper-model", options.speech.model, "A GGML file, or a model to download, such as base-q8_0")
      ->type_name("MODEL")
      ->capture_default_str()
      ->needs(transcribe);
  command
      .add_option("--language", options.speech.language, "Of the speech and subtitles, such as en; detected by default")
      ->type_name("CODE");
}

}  // namespace

void add_import(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("import", "Turn your own videos and their annotations into a dataset");
  const auto options = std::make_shared<ImportOptions>();
  command.add_option("VIDEO", options->media.inputs, "Videos, or folders of videos, frames or FIDO scenarios")
      ->type_name("")
      ->required();
  command.add_option("--out", options->out, "The dataset's folder")->type_name("DATA")->required();
  add_annotation_options(command, *options);
  add_picture_options(command, *options);
  command.footer(
      "A PATH is a file, or a folder of files named after the videos.\n\n"
      "Example:\n  vitreo import videos --out data/real --phases phases.csv --transcribe --crop disc");
  command.callback([=] {
    const ImportResult result = import_footage(*options);
    fmt::print("{}", result.summary);
    std::fflush(stdout);
    if (result.problems.empty()) return;
    if (result.problems.size() == 1 && result.summary.empty()) throw InputError("{}", result.problems[0]);
    for (const std::string& problem : result.problems) log_line(problem);
    throw InputError("{} of the inputs failed; mend what is named above and run the same command again",
                     result.problems.size());
  });
}

}  // namespace vitreo::cli
