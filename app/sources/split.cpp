#include "app/sources/split.h"

#include "core/error.h"
#include "core/log.h"
#include "data/dataset/dataset.h"

namespace vitreo {
namespace {

/// A stored sequence. Its unit is its group or else its eye, and all of a unit has one role.
struct Member {
  size_t index;
  std::string eye_id;  ///< Shared by all copies of a video.
  std::string group;
  std::optional<Role> role;
  bool is_inherited = false;

  std::string get_unit() const { return group.empty() ? eye_id : "group " + group; }
};

struct StoredSource {
  DatasetSubset all;
  std::vector<Member> members;
  bool listed = false;  ///< In the split file.
};

StoredSource open_stored(const std::string& folder, const SplitRules& rules) {
  const SplitFile& file = rules.file;
  StoredSource stored{open_dataset(folder), {}};
  SampleSource& source = *stored.all.source;
  const auto* dataset = dynamic_cast<const Dataset*>(&source);
  std::vector<std::string> unlisted;
  for (const size_t index : stored.all.indices) {
    auto entry = file.find(source.id(index));
    if (!entry && dataset != nullptr) entry = file.find(dataset->name(index));
    if (!entry) unlisted.push_back(source.id(index));
    stored.members.push_back({index, source.eye_id(index), entry ? entry->group : "",
                              entry ? entry->role : source.role(index), rules.inherited.contains(source, index)});
  }
  stored.listed = unlisted.size() < source.size();
  if (stored.listed && !unlisted.empty()) {
    throw InputError("{}: has no row for {} of the videos of {}, such as {}; the split 'skip' leaves one out",
                     file.path(), unlisted.size(), folder, unlisted[0]);
  }
  return stored;
}

void merge_copied_videos(std::map<std::string, StoredSource>& sources) {
  std::vector<SampleSource*> all;
  all.reserve(sources.size());
  for (const auto& [name, stored] : sources) all.push_back(stored.all.source.get());
  const std::map<std::string, std::string> groups = find_copied_videos(all);
  std::map<std::string, std::vector<std::string>> names_by_group;
  for (auto& [name, stored] : sources) {
    for (Member& member : stored.members) {
      if (!groups.contains(member.eye_id)) continue;
      member.eye_id = groups.at(member.eye_id);
      names_by_group[member.eye_id].push_back(fmt::format("{} in {}", stored.all.source->id(member.index), name));
    }
  }
  for (const auto& [eye_id, names] : names_by_group)
    log("These are copies of one video, and count as one eye: {}", fmt::join(names, ", "));
}

size_t share_of(size_t units, double share) {
  return share > 0 ? std::max<size_t>(std::lround(share * static_cast<double>(units)), 1) : 0;
}

/// Units are ranked by a hash of their names, so that one falls on the same side in every dataset of a similar size.
std::vector<std::string> ranked_units(const StoredSource& stored, const SplitRules& rules) {
  std::map<std::string, bool> seen;
  for (const Member& member : stored.members) {
    if (!member.role || member.role == Role::train) seen[member.get_unit()] |= member.is_inherited;
  }
  std::vector<std::string> units;
  units.reserve(seen.size());
  for (const auto& [unit, was_seen] : seen) units.push_back(unit);
  std::ranges::sort(units, {}, [&](const std::string& unit) {
    return std::pair(seen[unit], Key(rules.seed).child("split").child(unit).bits());
  });
  return units;
}

void assign_roles(StoredSource& stored, const SplitRules& rules) {
  const DataSettings& data = rules.data;
  const bool named = stored.members[0].role.has_value();
  if (named && data.folds > 1)
    throw InputError("data.folds: cannot go with {}, which names the splits",
                     stored.listed ? rules.file.path().string() : stored.all.name);
  if (std::ranges::contains(stored.members, Role::validation, &Member::role)) return;

  const std::vector<std::string> units = ranked_units(stored, rules);
  const size_t tested = named ? 0 : share_of(units.size(), data.test_share);
  size_t validated = share_of(units.size(), data.validation_share);
  std::map<std::string, Role> roles;
  for (size_t rank = 0; rank < units.size(); ++rank) {
    if (data.folds > 1 ? std::cmp_equal(rank % data.folds + 1, data.fold) : rank < tested) {
      roles[units[rank]] = Role::test;
    } else if (validated > 0) {
      roles[units[rank]] = Role::validation;
      --validated;
    }
  }
  if (roles.size() >= units.size() || std::cmp_less(units.size(), data.folds)) {
    throw InputError(
        "{}: has {} eye(s) or group(s), too few to train on some and hold out others; add videos, or lower "
        "data.test_share, data.validation_share or data.folds",
        stored.all.name, units.size());
  }
  for (Member& member : stored.members) {
    if (!member.role || member.role == Role::train)
      member.role = roles.contains(member.get_unit()) ? roles[member.get_unit()] : Role::train;
  }
}

/// An eye or group may be in several sources. Where one tests it, the others leave it out; likewise for validation.
void keep_sides_apart(std::map<std::string, StoredSource>& sources) {
  std::map<std::string, Role> strictest;
  for (const bool marked : {false, true}) {
    for (auto& [name, stored] : sources) {
      for (Member& member : stored.members) {
        for (const std::string& unit : {member.get_unit(), member.eye_id}) {
          if (member.role == Role::skip) continue;
          if (!marked) strictest[unit] = std::max(strictest[unit], *member.role);
          if (marked && member.role < strictest[unit]) member.role = Role::skip;
        }
      }
    }
  }
}

Split split_of(const StoredSource& stored) {
  const auto side = [&](Role role) {
    DatasetSubset subset{stored.all.name, stored.all.source, {}};
    for (const Member& member : stored.members) {
      if (member.role == role) subset.indices.push_back(member.index);
    }
    return subset;
  };
  Split split{side(Role::train), side(Role::validation), side(Role::test), {}};
  const SampleSource& source = *stored.all.source;
  if (split.train.indices.empty())
    throw InputError("{}: every one of its eyes is held out, here or by another source", stored.all.name);
  for (const Member& member : stored.members) {
    if (member.role == Role::test && member.is_inherited) {
      throw InputError(
          "{}: {} would be held out, but a run that this one starts from was trained on it; split as that run did",
          stored.all.name, source.id(member.index));
    }
  }
  return split;
}

Split split_live(const std::string& argument, const SplitRules& rules) {
  const Config scene = live_scene(argument, rules.scene_sets);
  const Json origin = {
      {"name", argument}, {"scene", scene}, {"seed", rules.seed}, {"sequences", rules.data.test_sequences}};
  const int validated = rules.data.validation_sequences;
  return {open_live(argument, scene, rules.seed, "train", rules.data.train_sequences),
          validated > 0 ? open_live(argument, scene, rules.seed, "validation", validated) : DatasetSubset{},
          open_live(argument, scene, rules.seed, "test", rules.data.test_sequences), origin};
}

}  // namespace

std::vector<Split> open_splits(const std::vector<std::string>& arguments, const SplitRules& rules) {
  std::map<std::string, StoredSource> stored;
  for (const std::string& argument : arguments) {
    if (std::ranges::count(arguments, argument) > 1) throw InputError("--data: names {} twice", argument);
    if (!is_live(argument)) stored[argument] = open_stored(argument, rules);
  }
  merge_copied_videos(stored);
  for (auto& [name, source] : stored) assign_roles(source, rules);
  if (!rules.file.empty() && std::ranges::none_of(stored, [](const auto& entry) { return entry.second.listed; }))
    throw InputError("{}: names none of the videos in --data", rules.file.path());
  if (stored.empty() && rules.data.folds > 1) throw InputError("data.folds: needs a stored dataset among --data");
  keep_sides_apart(stored);

  std::vector<Split> splits;
  splits.reserve(arguments.size());
  for (const std::string& argument : arguments)
    splits.push_back(is_live(argument) ? split_live(argument, rules) : split_of(stored.at(argument)));
  return splits;
}

}  // namespace vitreo
