// Reads the maps of an eye and of its membranes.
#include "common/sampling.glsl"
#include "shared/eye_job.h"

// The thickness of blood in arteries, veins, the choroid and the conjunctiva.
vec4 sample_blood_mm(EyeMaps maps, vec2 uv) {
  return kBloodScaleMm * sample_image(maps.vessels, 0, maps.fundus.size, uv * vec2(maps.fundus.size));
}

// Whether the ERM (x) and the ILM (y) are attached, and the stain on top (z).
vec4 sample_sheets(Address sheet_map, vec2 chart_mm) {
  return sample_image(sheet_map, 0, ivec2(kSheetSide), sheet_map_from_chart(chart_mm) * float(kSheetSide));
}
