#pragma once

#include <string>
#include <vector>

#include "core/json.h"

namespace vitreo {

struct Tissue {
  std::string name;
  float backscatter_db;
  float attenuation_per_mm;
};

/// The contents of assets/tissues.yaml.
struct Tissues {
  std::vector<Tissue> layers;
  Tissue membrane, inner_surface, limiting_membrane, hyaloid, vitreous, blood, metal;
};

const Tissues& tissues();

/// The value that each class has in masks, by name.
Json mask_classes();

}  // namespace vitreo
