#include "core/settings/section.h"

#include "core/error.h"

namespace vitreo {

struct Section::Drawing {
  Config given;
  Config usual;
  Key key;
  SettingsTable table;
  Json drawn = Json::object();
};

Section::Section(const Config& config, Key key) : drawing_(std::make_shared<Drawing>()) {
  drawing_->given = config;
  drawing_->key = key;
}

const Json& Section::drawn() const { return drawing_->drawn; }
const SettingsTable& Section::table() const { return drawing_->table; }

Section Section::section(std::string_view name, std::string_view group) const {
  Section inner = *this;
  inner.prefix_ = fmt::format("{}{}.", prefix_, name);
  if (!group.empty()) inner.group_ = group;
  return inner;
}

float Section::number(std::string_view name, Range range, Json usual, std::string_view help) const {
  return static_cast<float>(exact_number(name, range, std::move(usual), help));
}

double Section::exact_number(std::string_view name, Range range, Json usual, std::string_view help) const {
  return declare(name, SettingType::number, std::move(usual), range, {}, help);
}

int Section::integer(std::string_view name, Range range, Json usual, std::string_view help) const {
  return declare(name, SettingType::integer, std::move(usual), range, {}, help);
}

bool Section::flag(std::string_view name, Json usual, std::string_view help) const {
  return declare(name, SettingType::flag, std::move(usual), {}, {}, help);
}

std::string Section::text(std::string_view name, Json usual, std::string_view help) const {
  return declare(name, SettingType::text, std::move(usual), {}, {}, help);
}

std::string Section::path(std::string_view name, std::string_view help) const {
  return declare(name, SettingType::path, "", {}, {}, help);
}

std::array<float, 3> Section::point(std::string_view name, std::array<float, 3> usual, std::string_view help) const {
  return declare(name, SettingType::point, usual, {-1e6, 1e6}, {}, help);
}

Size Section::pixels(std::string_view name, Range range, Size usual, std::string_view help) const {
  const Json value = declare(name, SettingType::size, Json::array({usual.width, usual.height}), range, {}, help);
  return {value[0], value[1]};
}

std::vector<std::string> Section::texts(std::string_view name, const std::vector<std::string>& usual,
                                        std::string_view help) const {
  return declare(name, SettingType::list, usual, {}, {}, help);
}

std::vector<double> Section::numbers(std::string_view name, Range range, std::string_view help) const {
  return declare(name, SettingType::numbers, Json::array(), range, {}, help);
}

void Section::usually(const Config& rules) const { drawing_->usual.insert(rules.begin(), rules.end()); }

Json Section::declare(std::string_view name, SettingType type, Json usual, Range range,
                      std::vector<std::string> options, std::string_view help) const {
  Drawing& drawing = *drawing_;
  const Setting& setting = drawing.table.emplace_back(Setting{prefix_ + std::string(name), type, std::move(usual),
                                                              range, std::move(options), group_, std::string(help)});
  const Key key = drawing.key.child(setting.key);
  Json value;
  if (const auto given = drawing.given.find(setting.key); given != drawing.given.end()) {
    value = draw_value(setting, given->second, key);
  } else {
    const auto replaced = drawing.usual.find(setting.key);
    const Json& rule = replaced == drawing.usual.end() ? setting.usual : replaced->second;
    const bool randomized = drawing.drawn.value("randomize." + group_, true);
    value = randomized ? draw_value(setting, rule, key) : nominal_value(setting, rule);
  }
  check_invariant(drawing.drawn.emplace(setting.key, Json(value)).second, "each setting is declared once");
  return value;
}

}  // namespace vitreo
