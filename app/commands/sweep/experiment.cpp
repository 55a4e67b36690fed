#include "app/commands/sweep/experiment.h"

#include <set>

#include "app/sources/sources.h"
#include "core/assets.h"
#include "core/error.h"

namespace vitreo {
namespace {

using Names = std::vector<std::string>;

constexpr size_t kMostVariants = 10000;
const Names kKeys = {"recipe", "data", "set", "seeds", "variants", "grid", "test"};

class Reader {
 public:
  Reader(const std::string& name, std::string own_data) : name_(name), own_data_(std::move(own_data)) {
    const bool is_preset = std::ranges::contains(asset_names("experiments"), name);
    if (!is_preset && !fs::exists(name))
      throw InputError("{}: no such file or preset (of: {})", name, fmt::join(asset_names("experiments"), ", "));
    folder_ = is_preset ? fs::path() : fs::path(name).parent_path();
    file_ = is_preset ? yaml_asset("experiments/" + name + ".yaml") : read_yaml(name);
    for (const auto& [key, value] : mapping(file_, "the file").items()) {
      if (!std::ranges::contains(kKeys, key))
        throw InputError("{}: unknown key {:?}; did you mean '{}'?", name, key, nearest(key, kKeys));
    }
  }

  Experiment read(const Names& sets) {
    Experiment experiment{
        beside_file(texts(file_.value("recipe", Json("demo")), "recipe").at(0), "recipes"), seeds(), {}, {}};
    Experiment::Variant common;
    if (file_.contains("data")) apply(common, {{"data", file_["data"]}});
    apply(common, mapping(file_["set"], "set"));
    for (const auto& [name, changes] : mapping(file_["variants"], "variants").items()) {
      Experiment::Variant& variant = experiment.variants.emplace_back(common);
      variant.name = name;
      apply(variant, mapping(changes, name));
    }
    if (experiment.variants.empty()) experiment.variants = {common};
    for (const auto& [key, values] : mapping(file_["grid"], "grid").items())
      experiment.variants = crossed(experiment.variants, key, values);
    for (Experiment::Variant& variant : experiment.variants) {
      if (variant.name.empty()) variant.name = "default";
      variant.sets.append_range(sets);
    }
    for (const auto& [name, domain] : mapping(file_["test"], "test").items())
      experiment.domains.push_back(domain_of(name, domain));
    if (experiment.domains.empty())
      throw InputError("{}: needs a domain under 'test', such as 'shifted: live:shifted'", name_);
    if (!own_data_.empty() && !used_own_data_) throw InputError("--data: {} does not say $data anywhere", name_);
    return experiment;
  }

 private:
  const Json& mapping(const Json& value, const std::string& what) const {
    if (!value.is_object() && !value.is_null()) throw InputError("{}: {} must have the form 'key: value'", name_, what);
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): every argument is a part of `file_`
  }

  Names texts(const Json& value, const std::string& what) const {
    const Json items = value.is_array() ? value : Json::array({value});
    if (items.empty() || !std::ranges::all_of(items, &Json::is_string))
      throw InputError("{}: {} must be a value or a list of values", name_, what);
    return items;
  }

  std::string beside_file(const std::string& name, const char* presets) const {
    return presets_in(name, presets).empty() ? (folder_ / name).string() : name;
  }

  std::string source(const std::string& name) {
    if (is_live(name)) return "live:" + beside_file(name.substr(name.find(':') + 1), "scenes");
    if (name != "$data") return (folder_ / name).string();
    if (own_data_.empty()) throw InputError("{}: needs your own dataset; name it with --data", name_);
    used_own_data_ = true;
    return own_data_;
  }

  std::vector<uint64_t> seeds() const {
    std::vector<uint64_t> seeds;
    for (const std::string& text : texts(file_.value("seeds", Json("0")), "seeds")) {
      const double seed = parse_number(text).value_or(-1);
      if (seed < 0 || seed > 1e15 || seed != std::floor(seed) ||
          std::ranges::contains(seeds, static_cast<uint64_t>(seed)))
        throw InputError("{}: seeds must be different whole numbers, and {:?} is not", name_, text);
      seeds.push_back(static_cast<uint64_t>(seed));
    }
    return seeds;
  }

  void apply(Experiment::Variant& variant, const Json& changes) {
    for (const auto& [key, value] : changes.items()) {
      if (key == "data" && !value.is_object()) {
        variant.data = texts(value, key);
        for (std::string& name : variant.data) name = source(name);
      } else if (key == "scene" && value.is_object()) {
        for (const auto& [inner, rule] : value.items())
          variant.sets.push_back("scene." + inner + '=' + spell_rule(rule));
      } else if (key == "method") {
        const auto method = from_name<Method>(texts(value, key)[0]);
        if (!method) throw InputError("{}: method must be one of {}", name_, fmt::join(names_of<Method>(), ", "));
        variant.method = *method;
      } else {
        variant.sets.push_back(key + '=' + spell_rule(value));
      }
    }
  }

  std::vector<Experiment::Variant> crossed(const std::vector<Experiment::Variant>& variants, const std::string& key,
                                           const Json& values) {
    if (!values.is_array() || values.empty()) throw InputError("{}: grid needs a list of values for {}", name_, key);
    if (variants.size() * values.size() > kMostVariants)
      throw InputError("{}: has more than {} variants", name_, kMostVariants);
    std::vector<Experiment::Variant> all;
    for (const Experiment::Variant& variant : variants) {
      for (const Json& value : values) {
        if (std::ranges::count(values, value) > 1)
          throw InputError("{}: grid gives {} the same value twice", name_, key);
        Experiment::Variant& one = all.emplace_back(variant);
        std::string spelt = value.is_string() ? value.get<std::string>() : spell_rule(value);
        std::erase(spelt, '"');
        one.name += fmt::format("{}{}={}", one.name.empty() ? "" : " ", key, spelt);
        apply(one, {{key, value}});
      }
    }
    return all;
  }

  Experiment::Domain domain_of(const std::string& name, const Json& written) {
    Experiment::Variant parts;
    apply(parts, written.is_object() ? written : Json{{"data", written}});
    Experiment::Domain domain{name, parts.data.empty() ? "" : parts.data[0], take_scene_sets(parts.sets)};
    if (parts.data.size() != 1 || !parts.sets.empty())
      throw InputError("{}: the test domain {:?} takes one source as its 'data', and keys that start with 'scene.'",
                       name_, name);
    check_scene_sets(domain.scene_sets, parts.data);
    return domain;
  }

  std::string name_;
  std::string own_data_;
  fs::path folder_;
  Json file_;
  bool used_own_data_ = false;
};

}  // namespace

Experiment read_experiment(const ConfigChoice& choice, const std::string& own_data) {
  return Reader(choice.name_or_path, own_data).read(choice.sets);
}

}  // namespace vitreo
