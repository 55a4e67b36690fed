// The maps of one eye, and the inputs of the shaders that make them.
#ifndef VITREO_SHARED_EYE_JOB_H
#define VITREO_SHARED_EYE_JOB_H

#include "pyramid.h"
#include "retina.h"

BEGIN_SHARED

/// Square RGBA8 images, addressed by `map_from_chart`.
struct EyeMaps {
  Address vessels;  // one level
  Pyramid fundus;   // two images; null until the microscope has needed them
};

const int kAlbedoImage = 0;
const int kReliefImage = 1;

struct VesselSegment {
  vec2 start_mm;
  vec2 end_mm;
  float radius_mm;
};

const uint kConjunctivaChannel = 3u;
const uint kLanesPerSegment = 8u;

struct PaintPass {
  EyeMaps maps;
  Address segments;
  uint segment_count;
  uint channel;
};

struct BakePass {
  EyeMaps maps;
  Address eye_shape;
};

END_SHARED
#endif
