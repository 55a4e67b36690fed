#pragma once

#include <nlohmann/json.hpp>

namespace vitreo {

/// Keeps keys in the order written, so that files read well and their bytes repeat.
using Json = nlohmann::ordered_json;

}  // namespace vitreo
