#include "app/commands/qa/ask.h"

#include <fmt/format.h>

#include "app/cli/command.h"

namespace vitreo::cli {
namespace {

void print_json(const AskOptions& options) {
  const Reply reply = ask(options, [](const Reply& /*unanswered*/) {}, {});
  fmt::println("{}", Json{{"answer", reply.answer},
                          {"timecodes", {reply.seconds.start_s, reply.seconds.end_s}},
                          {"whole_video", reply.whole_video},
                          {"found", reply.found}}
                         .dump(2));
}

void print_as_it_comes(const AskOptions& options) {
  const auto say = [](std::string_view bytes) {
    fmt::print("{}", bytes);
    std::fflush(stdout);
  };
  const auto say_seconds = [&](const Reply& reply) {
    say(fmt::format("[{:.1f}-{:.1f} s, {}]\n", reply.seconds.start_s, reply.seconds.end_s,
                    reply.whole_video ? "the whole video"
                    : reply.found     ? "found"
                                      : "given"));
  };
  ask(options, say_seconds, say);
  say("\n");
}

}  // namespace

void add_ask(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("ask", "Answer a question about a video");
  const auto options = std::make_shared<AskOptions>();
  command.add_option("RUN", options->run, "A run of a vidlm recipe")->required();
  command.add_option("VIDEO", options->video, "A video, or a dataset's DATA/sequences/ID")->required();
  command.add_option("QUESTION", options->question, "What to ask")->required();
  command.add_option("--clip", options->clip, "The seconds to look at, or all; by default it finds them")
      ->type_name("START-END");
  add_set_option(command, options->sets);
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  command.footer("Example:\n  vitreo ask runs/vidlm case12.mp4 \"Does the flap tear here?\" --clip 1:05-1:40");
  command.callback([=] { json->count() > 0 ? print_json(*options) : print_as_it_comes(*options); });
}

}  // namespace vitreo::cli
