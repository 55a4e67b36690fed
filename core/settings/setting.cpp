#include "core/settings/setting.h"

#include <set>

#include "core/error.h"

namespace vitreo {
namespace {

class RuleParser {
 public:
  RuleParser(const Setting& setting, const std::string& place) : setting_(setting), place_(place) {}

  Json rule(const Json& written) const {
    if (!written.is_object()) return constant(written);
    if (setting_.type > SettingType::choice) refuse("must be a constant, not a distribution");
    static const std::vector<std::string> kKinds = {"uniform", "log_uniform", "normal", "choice", "weights"};
    for (const auto& [kind, arguments] : written.items()) {
      if (!std::ranges::contains(kKinds, kind)) {
        refuse(fmt::format("has no distribution '{}'; did you mean '{}'?", kind, nearest(kind, kKinds)));
      }
    }
    const bool weighted = written.contains("weights");
    if (written.size() != (weighted ? 2U : 1U) || (weighted && !written.contains("choice"))) {
      refuse("takes one of uniform, log_uniform, normal and choice; weights go with choice");
    }
    return written.contains("choice") ? choices(written) : continuous(written.begin().key(), written.front());
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError("{}: {} {}", place_, setting_.key, cause);
  }

  std::string scalar(const Json& written) const {
    if (written.is_null()) refuse("has no value");
    if (!written.is_string()) refuse("takes one value, not " + spell_rule(written));
    return written.get<std::string>();
  }

  double any_number(const Json& written) const {
    const auto value = parse_number(scalar(written));
    if (!value) refuse(fmt::format("must be a number such as 1.5, not {:?}", scalar(written)));
    return *value;
  }

  Json number(const Json& written, bool whole) const {
    const double value = any_number(written);
    if (value < setting_.range.low || value > setting_.range.high) {
      refuse(fmt::format("is {}, outside its range of {} to {}", value, setting_.range.low, setting_.range.high));
    }
    if (whole && value != std::floor(value)) refuse(fmt::format("must be a whole number, not {}", value));
    return whole ? Json(std::llround(value)) : Json(value);
  }

  std::string option(const Json& written, const std::vector<std::string>& options) const {
    if (options.empty()) return scalar(written);
    std::string name = lower(scalar(written));
    if (!std::ranges::contains(options, name)) {
      refuse(fmt::format("cannot be {:?}; did you mean '{}'? (one of: {})", scalar(written), nearest(name, options),
                         fmt::join(options, ", ")));
    }
    return name;
  }

  Json list(const Json& written) const {
    Json items = Json::array();
    std::set<std::string> seen;
    for (const Json& item : written.is_array() ? written : Json::array({written})) {
      items.push_back(option(item, setting_.options));
      if (!seen.insert(items.back()).second) refuse(fmt::format("names '{}' twice", scalar(item)));
    }
    if (items.empty()) refuse("must name at least one item");
    return items;
  }

  Json numbers(const Json& written) const {
    Json items = Json::array();
    for (const Json& item : written.is_array() ? written : Json::array({written})) items.push_back(number(item, false));
    return items;
  }

  Json constant(const Json& written) const {
    switch (setting_.type) {
      case SettingType::number:
      case SettingType::integer:
        return number(written, setting_.type == SettingType::integer);
      case SettingType::flag: {
        const std::string word = option(written, {"true", "false", "yes", "no", "on", "off"});
        return word == "true" || word == "yes" || word == "on";
      }
      case SettingType::size:
        if (!written.is_array() || written.size() != 2) refuse("must be [width, height]");
        return Json::array({number(written[0], true), number(written[1], true)});
      case SettingType::point:
        if (!written.is_array() || written.size() != 3) refuse("must be [x, y, z]");
        return Json::array({number(written[0], false), number(written[1], false), number(written[2], false)});
      case SettingType::list:
        return list(written);
      case SettingType::numbers:
        return numbers(written);
      default:
        return option(written, setting_.options);
    }
  }

  Json choices(const Json& written) const {
    if (!written["choice"].is_array() || written["choice"].empty()) refuse("needs a list to choose from");
    Json values = Json::array();
    for (const Json& value : written["choice"]) values.push_back(constant(value));
    std::vector<double> weights;
    if (written.contains("weights")) {
      for (const Json& weight : written["weights"]) weights.push_back(any_number(weight));
      if (weights.size() != values.size()) refuse("needs one weight for each choice");
      if (std::ranges::min(weights) < 0 || std::ranges::max(weights) == 0) {
        refuse("needs weights that are not negative and not all zero");
      }
    }
    return one_of(values, weights);
  }

  Json continuous(const std::string& kind, const Json& arguments) const {
    if (setting_.type > SettingType::integer) refuse("is not a number, so its only distribution is choice");
    if (!arguments.is_array() || arguments.size() != 2) refuse(fmt::format("needs two numbers for {}", kind));
    if (kind == "normal") {
      const double sd = any_number(arguments[1]);
      const double span = setting_.range.high - setting_.range.low;
      if (sd < 0 || sd > span) refuse(fmt::format("needs a standard deviation from 0 to {}", span));
      return normal(number(arguments[0], false), sd);
    }
    const double low = number(arguments[0], setting_.type == SettingType::integer);
    const double high = number(arguments[1], setting_.type == SettingType::integer);
    if (low > high) refuse(fmt::format("has its bounds reversed: {} is above {}", low, high));
    if (kind == "uniform") return uniform(low, high);
    if (low <= 0) refuse("needs bounds above 0 for log_uniform");
    return log_uniform(low, high);
  }

  const Setting& setting_;
  const std::string& place_;
};

/// Five significant digits keep records short, and a recorded value given back as a constant means the same scene.
Json as_value(const Setting& setting, double value) {
  if (setting.type == SettingType::integer) return std::llround(value);
  return std::clamp(parse_number(fmt::format("{:.5g}", value)).value_or(value), setting.range.low, setting.range.high);
}

std::vector<double> weights_of(const Json& rule) {
  return rule.value("weights", std::vector<double>(rule["choice"].size(), 1.0));
}

}  // namespace

Json uniform(double low, double high) { return {{"uniform", {low, high}}}; }
Json log_uniform(double low, double high) { return {{"log_uniform", {low, high}}}; }
Json normal(double mean, double sd) { return {{"normal", {mean, sd}}}; }

Json one_of(const Json& values, const std::vector<double>& weights) {
  Json rule = Json::object();
  rule["choice"] = values;
  if (!weights.empty()) rule["weights"] = weights;
  return rule;
}

Json parse_rule(const Setting& setting, const Json& written, const std::string& place) {
  return RuleParser(setting, place).rule(written);
}

Json draw_value(const Setting& setting, const Json& rule, Key key) {
  if (!rule.is_object()) return rule;
  Random random(key);
  if (rule.contains("choice")) return rule["choice"][random.weighted(weights_of(rule))];
  const double a = rule.front()[0];
  const double b = rule.front()[1];
  if (rule.contains("log_uniform")) return as_value(setting, a * std::pow(b / a, random.uniform()));
  if (rule.contains("uniform")) {
    const bool whole = setting.type == SettingType::integer;
    return as_value(setting, whole ? std::floor(a + (b - a + 1) * random.uniform()) : a + (b - a) * random.uniform());
  }
  while (true) {
    const double value = a + b * random.normal();
    if (value >= setting.range.low && value <= setting.range.high) return as_value(setting, value);
  }
}

Json nominal_value(const Setting& setting, const Json& rule) {
  if (!rule.is_object()) return rule;
  if (rule.contains("choice")) {
    const std::vector<double> weights = weights_of(rule);
    return rule["choice"][static_cast<size_t>(std::ranges::max_element(weights) - weights.begin())];
  }
  const double a = rule.front()[0];
  const double b = rule.front()[1];
  if (rule.contains("normal")) return as_value(setting, a);
  return as_value(setting, rule.contains("uniform") ? (a + b) / 2 : std::sqrt(a * b));
}

std::string spell_rule(const Json& rule) {
  if (rule.is_number_float()) return fmt::format("{}", rule.get<double>());
  if (rule.is_string()) {
    const auto& text = rule.get_ref<const std::string&>();
    const bool plain = !text.empty() && text != "null" &&
                       std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    if (plain) return text;
  }
  if (!rule.is_structured()) return rule.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::vector<std::string> items;
  for (const auto& [name, item] : rule.items())
    items.push_back((rule.is_object() ? name + ": " : "") + spell_rule(item));
  const std::string joined = fmt::format("{}", fmt::join(items, ", "));
  return rule.is_object() ? "{" + joined + "}" : "[" + joined + "]";
}

}  // namespace vitreo
