#pragma once

#include <string>
#include <vector>

#include "core/enum.h"
#include "core/json.h"
#include "core/random.h"

namespace vitreo {

VITREO_ENUM(SettingType, number, integer, flag, choice, text, path, size, point, list, numbers)

struct Range {
  double low = 0;
  double high = 0;
};

/// One row of a settings table.
///
/// A *rule* says how a setting gets its value. It is a constant, or a distribution as users write it:
/// {"uniform": [a, b]}, {"log_uniform": [a, b]}, {"normal": [mean, sd]} or {"choice": [x, y], "weights": [p, q]}.
struct Setting {
  std::string key;
  SettingType type = SettingType::number;
  Json usual;                        ///< The rule that holds unless a file or --set gives another.
  Range range;                       ///< For numbers, integers and the parts of a size or point.
  std::vector<std::string> options;  ///< For choices and lists; a list with none takes any text.
  std::string group;                 ///< `randomize.<group>: false` replaces `usual` by its nominal value.
  std::string help;
};

using SettingsTable = std::vector<Setting>;

Json uniform(double low, double high);
Json log_uniform(double low, double high);
Json normal(double mean, double sd);
Json one_of(const Json& values, const std::vector<double>& weights = {});

/// Gives types to a rule whose scalars are all text, as YAML leaves them. Throws an InputError that starts with
/// `place` unless every value that the rule can give suits the setting.
Json parse_rule(const Setting& setting, const Json& written, const std::string& place);

/// A normal distribution is truncated to the setting's range; for an integer, `uniform` includes both ends.
Json draw_value(const Setting& setting, const Json& rule, Key key);

/// The middle of a distribution, or the likeliest (then the first) of its choices.
Json nominal_value(const Setting& setting, const Json& rule);

/// A rule on one line of YAML.
std::string spell_rule(const Json& rule);

}  // namespace vitreo
