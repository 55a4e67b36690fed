#include "core/settings/yaml_document.h"

#include <yaml-cpp/emitfromevents.h>

#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace vitreo {
namespace {

// These also stop aliases that expand without end.
constexpr int kValuesLimit = 10000;
constexpr int kDepthLimit = 8;
constexpr int kDocumentsLimit = 16;

/// yaml-cpp takes a stray comma for an endless row of empty documents.
bool comes_to_an_end(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (int documents = 0; documents < kDocumentsLimit; ++documents) {
    YAML::Emitter unused;
    YAML::EmitFromEvents events(unused);
    if (!parser.HandleNextDocument(events)) return true;
  }
  return false;
}

}  // namespace

YamlDocument YamlDocument::option(std::string name) {
  YamlDocument document(std::move(name));
  document.is_file_ = false;
  return document;
}

std::string YamlDocument::place(const YAML::Mark& mark) const {
  return is_file_ ? fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1) : name_;
}

YAML::Node YamlDocument::parse(const std::string& text) const {
  try {
    const std::string plain = fmt::format("{}", fmt::join(lines_of(text), "\n"));
    if (!comes_to_an_end(plain))
      throw InputError("{}: not valid YAML: something, such as a comma, follows the value", name_);
    std::optional<YAML::Node> only;
    for (const YAML::Node& document : YAML::LoadAll(plain)) {
      if (document.IsNull()) continue;
      if (only) throw InputError("{}: a second YAML document starts here", place(document));
      only.emplace(document);
    }
    return only.value_or(YAML::Node());
  } catch (const YAML::Exception& error) {
    throw InputError("{}: not valid YAML: {}", place(error.mark), error.msg);
  }
}

Json YamlDocument::to_json(const YAML::Node& node) const {
  int values = 0;
  return to_json(node, 0, values);
}

Json YamlDocument::to_json(const YAML::Node& node, int depth, int& values) const {
  if (depth > kDepthLimit || ++values > kValuesLimit) {
    throw InputError("{}: this value is nested too deeply or is too long", place(node));
  }
  if (node.IsScalar()) return node.Scalar();
  if (node.IsNull()) return nullptr;
  Json result = node.IsMap() ? Json::object() : Json::array();
  for (const auto& item : node) {
    if (!node.IsMap()) {
      result.push_back(to_json(item, depth + 1, values));
    } else if (!result.emplace(item.first.Scalar(), to_json(item.second, depth + 1, values)).second) {
      throw InputError("{}: {:?} is given twice", place(item.first), item.first.Scalar());
    }
  }
  return result;
}

}  // namespace vitreo
