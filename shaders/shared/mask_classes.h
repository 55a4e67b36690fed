// The values of mask pixels. sim/render/tissues.cpp names them.
#ifndef VITREO_SHARED_MASK_CLASSES_H
#define VITREO_SHARED_MASK_CLASSES_H

#include "portable.h"

BEGIN_SHARED

const uint kClassBackground = 0u;
const uint kClassFirstTool = 1u;  // then one for each Instrument
const uint kClassLightPipe = 6u;
const uint kClassMembrane = 16u;
const uint kClassVessel = 17u;
const uint kClassMirror = 18u;
const uint kClassRetina = 19u;
const uint kClassDisc = 20u;
const uint kClassOuterEye = 21u;
const uint kClassCyst = 22u;
const uint kClassHyaloid = 23u;
const uint kClassFirstLayer = 32u;  // then one for each layer

const float kDepthUmPerUnit = 4.0f;

END_SHARED
#endif
