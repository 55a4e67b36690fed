#pragma once

#include "shaders/shared/microscope_job.h"
#include "sim/gpu/command_queue.h"
#include "sim/render/frame.h"

// What the video recorder and the editor do to the microscope's image: logos, captions and JPEG compression.
namespace vitreo {

/// Sets each view's `jpeg_quality` and `overlay`. Equal overlays are drawn and uploaded once.
void add_recorder_inputs(gpu::CommandList& commands, std::span<const ResidentFrame> frames, std::span<View> views);

/// Changes the packed RGB images at `rgb` in place. `views` is a copy of those at `views_address`.
void record_recorder_artefacts(gpu::CommandList& commands, std::span<const View> views, Address views_address,
                               Address rgb, gpu::ScratchBuffer& planes);

}  // namespace vitreo
