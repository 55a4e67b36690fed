#include "core/settings/schema.h"

namespace vitreo {
namespace {

Json list_of(const Json& items, int fewest, std::optional<int> most = {}) {
  Json list = {{"type", "array"}, {"items", items}, {"minItems", fewest}};
  if (most) list["maxItems"] = *most;
  return list;
}

Json one_or_more(const Json& item, int fewest = 1) { return {{"anyOf", {item, list_of(item, fewest)}}}; }

Json object_of(const Json& properties) {
  return {{"type", "object"},
          {"properties", properties},
          {"required", {properties.begin().key()}},
          {"additionalProperties", false}};
}

Json constant_of(const Setting& setting) {
  const bool whole = setting.type == SettingType::integer || setting.type == SettingType::size;
  Json number = {
      {"type", whole ? "integer" : "number"}, {"minimum", setting.range.low}, {"maximum", setting.range.high}};
  Json word = setting.options.empty() ? Json{{"type", "string"}} : Json{{"enum", setting.options}};
  switch (setting.type) {
    case SettingType::number:
    case SettingType::integer:
      return number;
    case SettingType::flag:
      return {{"enum", {true, false, "yes", "no", "on", "off"}}};
    case SettingType::size:
      return list_of(number, 2, 2);
    case SettingType::point:
      return list_of(number, 3, 3);
    case SettingType::list:
      return one_or_more(word);
    case SettingType::numbers:
      return one_or_more(number, 0);
    default:
      return word;
  }
}

Json rule_of(const Setting& setting) {
  const Json constant = constant_of(setting);
  const Json any_number = {{"type", "number"}};
  Json forms = Json::array({constant});
  if (setting.type <= SettingType::choice)
    forms.push_back(object_of({{"choice", list_of(constant, 1)}, {"weights", list_of(any_number, 1)}}));
  if (setting.type <= SettingType::integer) {
    for (const char* kind : {"uniform", "log_uniform"}) forms.push_back(object_of({{kind, list_of(constant, 2, 2)}}));
    forms.push_back(object_of({{"normal", list_of(any_number, 2, 2)}}));
  }
  return {{"description", setting.help}, {"default", setting.usual}, {"anyOf", forms}};
}

}  // namespace

Json to_schema(const SettingsTable& table, const std::string& title) {
  const Json section = {{"type", {"object", "null"}}, {"additionalProperties", false}};
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}};
  schema.update(section);
  schema["properties"]["extends"] = one_or_more({{"type", "string"}});
  std::map<std::string, Json> definitions;
  for (const Setting& setting : table) {
    const std::string& key = setting.key;
    definitions[key] = rule_of(setting);
    // Every section on the way to a key may name any later one, by the dotted path between them.
    for (size_t end = 0; end < key.size();) {
      end = std::min(key.find('.', end + 1), key.size());
      const Json reference = {{"$ref", "#/definitions/" + key.substr(0, end)}};
      schema["properties"][key.substr(0, end)] = reference;
      for (size_t dot = key.find('.'); dot < end; dot = key.find('.', dot + 1))
        definitions.try_emplace(key.substr(0, dot), section)
            .first->second["properties"][key.substr(dot + 1, end - dot - 1)] = reference;
    }
  }
  schema["definitions"] = definitions;
  return schema;
}

}  // namespace vitreo
