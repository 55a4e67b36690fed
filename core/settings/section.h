#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/settings/config.h"

namespace vitreo {

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

/// The base of every settings struct. A field's initialiser is that setting's only declaration:
///
///     struct EyeSettings : Section {
///       float axial_length_mm = number("axial_length_mm", {20, 32}, normal(24.3, 1.4), "Cornea to retina.");
///     };
///     struct Scene : Section {
///       EyeSettings eye{section("eye", "anatomy")};
///     };
///
/// Making the struct draws each value at its own key, and lists the table that drives YAML, --set, checks and docs.
class Section {
 public:
  /// The root of a tree of settings, which draws from `config` at `key`.
  Section(const Config& config, Key key);

  /// Every value of the whole tree, by dotted key.
  const Json& drawn() const;
  const SettingsTable& table() const;

  // The rest is for the initialisers of derived structs. Clang would refuse them the templates if they were protected.
  Section section(std::string_view name, std::string_view group = {}) const;

  float number(std::string_view name, Range range, Json usual, std::string_view help) const;
  double exact_number(std::string_view name, Range range, Json usual, std::string_view help) const;
  int integer(std::string_view name, Range range, Json usual, std::string_view help) const;
  bool flag(std::string_view name, Json usual, std::string_view help) const;
  std::string text(std::string_view name, Json usual, std::string_view help) const;
  /// A file, or "" for none. A relative path in a YAML file starts at that file's folder.
  std::string path(std::string_view name, std::string_view help) const;
  std::array<float, 3> point(std::string_view name, std::array<float, 3> usual, std::string_view help) const;
  Size pixels(std::string_view name, Range range, Size usual, std::string_view help) const;
  std::vector<std::string> texts(std::string_view name, const std::vector<std::string>& usual,
                                 std::string_view help) const;

  /// Any number of numbers; none by default.
  std::vector<double> numbers(std::string_view name, Range range, std::string_view help) const;

  template <class Enum>
  Enum choice(std::string_view name, Json usual, std::string_view help) const {
    return to_enum<Enum>(declare(name, SettingType::choice, std::move(usual), {}, names_of<Enum>(), help));
  }

  template <class Enum>
  std::vector<Enum> list(std::string_view name, const std::vector<std::string>& usual, std::string_view help) const {
    std::vector<Enum> items;
    for (const Json& item : declare(name, SettingType::list, usual, {}, names_of<Enum>(), help)) {
      items.push_back(to_enum<Enum>(item));
    }
    return items;
  }

  /// Makes `rules` the usual ones for the settings declared after this call.
  void usually(const Config& rules) const;

 private:
  struct Drawing;

  template <class Enum>
  static Enum to_enum(const Json& name) {
    const auto& names = names_of<Enum>();
    return static_cast<Enum>(std::ranges::find(names, name.get<std::string>()) - names.begin());
  }

  Json declare(std::string_view name, SettingType type, Json usual, Range range, std::vector<std::string> options,
               std::string_view help) const;

  std::shared_ptr<Drawing> drawing_;
  std::string prefix_;
  std::string group_;
};

template <class Settings>
Settings draw_settings(const Config& config, Key key) {
  return Settings{Section(config, key)};
}

}  // namespace vitreo
