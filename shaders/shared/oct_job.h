// The inputs of the OCT's shaders.
#ifndef VITREO_SHARED_OCT_JOB_H
#define VITREO_SHARED_OCT_JOB_H

#include "eye_job.h"
#include "mesh_job.h"
#include "optics.h"

BEGIN_SHARED

/// The circle in which a scan plane cuts a floater or a bleed.
struct SphereSection {
  float centre_column;
  float radius_columns;
  float depth_mm;
  uint is_bleed;
};

/// One B-scan. Intensities are in units of the noise floor.
struct Scan {
  ScanPlane plane;
  EyeShape eye;
  Deformation deformation;
  EyeMaps maps;
  Address sheet_map;
  Address spheres;
  uint sphere_count;
  uint frame_index;  // within the submission
  uint motion_seed;
  uint speckle_seed;
  uint noise_seed;
  float backscatter[kLayers];
  float attenuation_per_mm[kLayers];
  float flap;
  float membrane;
  float inner_surface;
  float limiting_membrane;
  float hyaloid;
  float vitreous;
  float blood;
  float blood_attenuation_per_mm;
  float metal;
  float saturation;
  float sees_eye;  // 0 while the microscope looks from outside
  float resolution_mm;
  float spot_mm;
  float averaging;
  float rolloff_per_mm;
  float focus_row;
  float focus_depth_mm;
  float motion_mm;
  float floor_grey;
  float grey_per_octave;
};
ASSERT_WORDS(Scan, 130)

// Each beam is sampled by a square grid of rays, each with a word for the tool's top and one for its bottom. The
// nearest crossings of the flap follow.
const int kRaysPerSide = 3;
const int kRayWords = 2 * kRaysPerSide * kRaysPerSide;
const int kFlapWords = 8;
const int kHitWordsPerColumn = kRayWords + kFlapWords;

struct OctPass {
  Address scans;
  PosedMeshes meshes;
  Address hits;  // zero before the meshes are cut; the B-scan shader zeroes it again
  Address speckle_table;
  Address grey_output;  // or null
  Address mask_output;
  ivec2 size;
};

const uint kOctGroupSize = 32u;

// The speckle table is a line of complex Gaussian samples, blurred by the axial point-spread function.
const uint kSpeckleSamples = 32768u;
const float kSpeckleSamplesPerResolution = 2.0f;
// In integer units for a field of 1.
const float kSpeckleScale = 8192.0f;

END_SHARED
#endif
