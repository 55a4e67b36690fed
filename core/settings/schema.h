#pragma once

#include "core/settings/setting.h"

namespace vitreo {

/// A JSON Schema, draft 7, of the YAML files that set this table's keys, nested or dotted.
Json to_schema(const SettingsTable& table, const std::string& title);

}  // namespace vitreo
