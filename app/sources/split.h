#pragma once

#include "app/sources/sources.h"
#include "app/sources/trained_set.h"
#include "data/split_file.h"

namespace vitreo {

/// What one --data argument offers, divided so that no eye, group or copy of a video is on two sides.
struct Split {
  DatasetSubset train;
  DatasetSubset validation;
  DatasetSubset test;
  Json origin;  ///< For a live source, its entry in `Run::held_out`.
};

struct SplitRules {
  DataSettings data;
  uint64_t seed;
  std::vector<std::string> scene_sets;  ///< They change live scenes.
  SplitFile file;
  TrainedSet inherited;  ///< Of the runs that this one starts from; it is never held out.
};

/// Each argument is a dataset's folder or `live:SCENE`.
std::vector<Split> open_splits(const std::vector<std::string>& arguments, const SplitRules& rules);

}  // namespace vitreo
