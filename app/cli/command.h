#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <memory>

#include "core/settings/config.h"
#include "eval/text/answers.h"

// Each command has a file in this folder, which only parses arguments and prints results.
namespace vitreo::cli {

void add_demo(CLI::App& app);
void add_generate(CLI::App& app);
void add_import(CLI::App& app);
void add_preview(CLI::App& app);
void add_verify(CLI::App& app);
void add_export(CLI::App& app);
void add_train(CLI::App& app);
void add_predict(CLI::App& app);
void add_search(CLI::App& app);
void add_eval(CLI::App& app);
void add_sweep(CLI::App& app);
void add_score(CLI::App& app);
void add_instruct(CLI::App& app);
void add_ask(CLI::App& app);
void add_score_text(CLI::App& app);
void add_settings(CLI::App& app);
void add_doctor(CLI::App& app);

inline void add_data_option(CLI::App& command, std::vector<std::string>& data, const std::string& by_default) {
  command
      .add_option("--data", data,
                  "A dataset, live:SCENE or SVU-31K records; may be repeated. By default, " + by_default)
      ->type_name("DATA")
      ->allow_extra_args(false);
}

template <class Enum>
void add_choice_option(CLI::App& command, const std::string& name, std::optional<Enum>& chosen,
                       const std::string& help) {
  command
      .add_option_function<std::string>(
          name, [&](const std::string& word) { chosen = from_name<Enum>(word); }, help)
      ->check(CLI::IsMember(names_of<Enum>()));
}

inline void add_set_option(CLI::App& command, std::vector<std::string>& sets) {
  command.add_option("--set", sets, "Change a setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

/// Decimal only: left to itself, CLI11 reads 010 as eight and wraps -1 around.
inline CLI::Validator whole_number(uint64_t low, uint64_t high) {
  return {[=](std::string& text) -> std::string {
            uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc{} || end != text.data() + text.size() || value < low || value > high) {
              return "must be a whole number from " + std::to_string(low) + " to " + std::to_string(high) + ", not " +
                     text;
            }
            text = std::to_string(value);
            return "";
          },
          ""};
}

/// Takes a fraction too, as FFmpeg writes rates: 30000/1001.
inline CLI::Validator number_within(double low, double high) {
  return {[=](std::string& text) -> std::string {
            const size_t slash = text.find('/');
            const double divisor = slash == std::string::npos ? 1 : parse_number(text.substr(slash + 1)).value_or(NAN);
            const double value = parse_number(text.substr(0, slash)).value_or(NAN) / divisor;
            if (std::isnan(value) || value < low || value > high)
              return fmt::format("must be a number from {} to {}, not {}", low, high, text);
            text = fmt::format("{}", value);
            return "";
          },
          ""};
}

inline void add_seed_option(CLI::App& command, uint64_t& seed) {
  command.add_option("--seed", seed, "The same seed gives the same result")
      ->transform(whole_number(0, UINT64_MAX))
      ->capture_default_str();
}

inline void add_endpoint_options(CLI::App& command, Endpoint& endpoint, const std::string& job) {
  CLI::Option* url = command
                         .add_option("--endpoint", endpoint.url,
                                     "An OpenAI-compatible service that " + job + ". Its key goes in VITREO_API_KEY")
                         ->type_name("URL");
  url->needs(command.add_option("--model", endpoint.model, "The model to ask for there")->needs(url));
  command.add_option("--requests", endpoint.at_once, "How many may be in flight")
      ->transform(whole_number(1, 256))
      ->capture_default_str();
  command.add_option("--timeout", endpoint.timeout_s, "Seconds to wait for a reply")
      ->type_name("S")
      ->transform(number_within(0.01, 86400))
      ->capture_default_str();
}

inline void add_text_scoring_options(CLI::App& command, TextScoring& scoring) {
  command.add_option("--wordnet", scoring.wordnet, "For METEOR; by default WNSEARCHDIR or /usr/share/wordnet")
      ->type_name("DIR");
  add_endpoint_options(command, scoring.judge, "judges the answers");
}

}  // namespace vitreo::cli
