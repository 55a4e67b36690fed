#pragma once

#include "data/importing/pictures.h"

// The layout of the first task of SynthesEyes' FIDO challenge.
namespace vitreo {

bool is_fido_scenario(const fs::path& directory);

/// The scenario at `directory`, or those of an export of Vitreo's at `directory`, with any that are nested in them.
std::vector<fs::path> list_fido_scenarios(const fs::path& directory);

/// The microscope's images, or a B-scan for each of them. There are none for a stream that the scenario lacks.
Stills fido_stills(const fs::path& scenario, Stream stream);

/// Whether the stream's images must be mirrored left to right, so that the instrument enters from the left.
bool is_fido_stream_mirrored(const fs::path& scenario, Stream stream);

/// As an export of Vitreo's states it, or else from the challenge's B-scans being 4 mm deep.
double fido_um_per_row(const fs::path& scenario, int rows);

/// As an export of Vitreo's states it; NaN otherwise.
double read_fido_um_per_column(const fs::path& scenario);

/// Adds the columns for the tip, its distance, and whether the frame has B-scans. From an export of Vitreo's, it also
/// restores the column spacing and the eye id; the former `eye_id` is then kept as `details["source_id"]`.
void add_fido_annotations(Sequence& sequence, const fs::path& scenario, const Pictures& pictures);

}  // namespace vitreo
