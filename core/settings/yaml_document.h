#pragma once

#include <yaml-cpp/yaml.h>

#include "core/files.h"

namespace vitreo {

/// Parses YAML from one origin, and names places in it for messages.
class YamlDocument {
 public:
  explicit YamlDocument(std::string file) : name_(std::move(file)) {}

  /// YAML given on the command line, which has no line numbers.
  static YamlDocument option(std::string name);

  bool is_file() const { return is_file_; }
  fs::path folder() const { return is_file_ ? fs::path(name_).parent_path() : fs::path(); }
  std::string place(const YAML::Node& node) const { return place(node.Mark()); }

  YAML::Node parse(const std::string& text) const;

  /// Scalars stay text, since only the reader knows what they are meant to be.
  Json to_json(const YAML::Node& node) const;

 private:
  std::string place(const YAML::Mark& mark) const;
  Json to_json(const YAML::Node& node, int depth, int& values) const;

  std::string name_;
  bool is_file_ = true;
};

}  // namespace vitreo
