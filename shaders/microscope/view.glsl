// The view of a workgroup, which is its z. The includer defines VIEWS as the address of the array.
#include "common/sampling.glsl"
#include "shared/microscope_job.h"

DECLARE_ARRAY(Views, restrict readonly, View, 4);

#define view Views(VIEWS).at[gl_WorkGroupID.z]
#define view_index int(gl_WorkGroupID.z)
