#pragma once

#include "core/enum.h"

#include "core/settings/config.h"

namespace vitreo {

VITREO_ENUM(SettingsKind, scene, recipe, rig)

/// The Markdown page docs/<kind>-settings.md.
std::string reference_page(SettingsKind kind);

/// The JSON Schema of its YAML files.
std::string reference_schema(SettingsKind kind);

/// A preset or a file as YAML, with every key and its meaning.
std::string explained(SettingsKind kind, const ConfigChoice& choice);

}  // namespace vitreo
