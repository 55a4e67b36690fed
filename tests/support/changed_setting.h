#pragma once

#include "core/settings/setting.h"

namespace vitreo {

/// A constant that differs from the setting's `current` value. A path or a text gets `text`.
inline Json make_changed_value(const Setting& setting, const Json& current, const std::string& text) {
  const auto change_number = [&](const Json& number) {
    return number == setting.range.high ? setting.range.low : setting.range.high;
  };
  switch (setting.type) {
    case SettingType::number:
      return change_number(current);
    case SettingType::integer:
      return static_cast<int64_t>(change_number(current));
    case SettingType::flag:
      return current != true;
    case SettingType::choice:
      return setting.options.at(current == setting.options[0] ? 1 : 0);
    case SettingType::size:
      return Json::array({static_cast<int64_t>(change_number(current[0])), current[1]});
    case SettingType::point:
      return Json::array({change_number(current[0]), current[1], current[2]});
    case SettingType::list:
      return Json::array({setting.options.empty() ? text : setting.options[0]});
    case SettingType::numbers:
      return Json::array({setting.range.high});
    case SettingType::text:
    case SettingType::path:
      break;
  }
  return text;
}

}  // namespace vitreo
