// The inputs of the microscope's and the recorder's shaders.
#ifndef VITREO_SHARED_MICROSCOPE_JOB_H
#define VITREO_SHARED_MICROSCOPE_JOB_H

#include "eye_job.h"
#include "mesh_job.h"
#include "optics.h"

BEGIN_SHARED

/// A soft ellipse that is added to the translucent layer, whose channels are tissue, white light, blood and dye.
struct Sprite {
  vec2 centre_px;
  vec2 first_axis;  // the dot products of a pixel offset with the two axes give a point of the unit disc
  vec2 second_axis;
  float radius_px;   // of a bounding circle
  float hollowness;  // 0 for a blob, 1 for the rim of a bubble
  vec4 amounts;
};
ASSERT_WORDS(Sprite, 12)

/// One microscope image.
struct View {
  Lens lens;
  Lens light;  // the light's own view, which holds the shadow layer
  EyeShape eye;
  Deformation deformation;
  vec2 size_px;
  EyeMaps maps;
  Address sheet_map;
  Address sprites;
  uint sprite_count;
  Address overlay;    // premultiplied RGBA8 for each pixel, or null
  uint jpeg_quality;  // 100 for no compression
  uint outside;
  uint noise_seed;
  float clock_s;

  vec3 light_direction;
  float cone_cos;  // at the dark edge
  float throw_mm;
  float source_mm;
  float scatter;

  float aperture_px;
  float aperture_softness;
  float ring;
  float focus_mm;
  float defocus;  // millimetres of blur for each millimetre from focus
  float softness_px;
  float max_blur_px;
  float haze;
  float air;
  vec2 glare_px;
  float glare_radius_px;
  float glare;

  vec2 tip_px;
  vec2 tip_motion_px;  // during the exposure
  float reflectance;
  float roughness;
  vec3 dye_absorbance;
  float dye_whiteness;

  vec3 gain;
  float saturation;
  float inverse_gamma;
  float noise;

  vec2 trocars_mm[3];
  vec3 hub_colour;
  float ports_made;
  float infusion_attached;
  float implant;
};
ASSERT_WORDS(View, 152)

/// The shadow layer holds the height of a tool over the retina, in a range of this width about 0.
const float kShadowRangeMm = 24.0f;

/// One invocation resolves or shades a square block of pixels. A workgroup is 4 by 16 blocks, so that the 8 lanes of a
/// CPU and the 32 of a GPU both cover a compact area and mostly take the same branches.
const int kBlockSide = 4;
const uint kGroupWidth = 4u;
const uint kGroupHeight = 16u;

/// Draws meshes into `samples`, and resolves those into `layer`. `samples` and `block_flags` are zero before the first
/// step, and the second zeroes them again.
struct LayerPass {
  Address views;
  PosedMeshes meshes;
  Address samples;
  Address block_flags;  // one word for each block, non-zero if a sample in it was written
  Pyramid layer;
  Address mask_output;  // id samples are resolved into these instead; either may be null
  Address depth_output;
};

struct ShadePass {
  Address views;
  Address rgb_output;
  Pyramid tool_layer;
  Pyramid translucent_layer;
  Pyramid shadow_layer;
};

/// `planes` holds for each view a luma plane of `padded_size`, and below it the Cb and Cr planes side by side.
struct RecorderPass {
  Address views;
  Address rgb;
  Address planes;
  ivec2 size;
  ivec2 padded_size;  // a multiple of 16
};

END_SHARED
#endif
