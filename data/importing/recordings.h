#pragma once

#include "data/importing/media_options.h"
#include "data/importing/name_index.h"
#include "data/importing/pictures.h"

namespace vitreo {

struct RecordingSearch {
  std::vector<Footage> microscopes;   ///< Empty only if there are `problems`.
  std::vector<std::string> problems;  ///< One line for each input that cannot be read.
  std::vector<std::string> notes;
};

/// The microscope recordings at and under `options.inputs`, without the B-scans that `options` names.
RecordingSearch find_recordings(const MediaOptions& options);

/// A directory of frames without `options.frames_fps` is an InputError.
void check_has_frame_rate(const Footage& footage, const MediaOptions& options);

/// Adds the names by which files and tables may refer to `footage`.
void add_names(NameIndex& names, const Footage& footage, size_t index);

/// Adds each B-scan recording in `options.scans` to the entry of `recordings` whose index in `names` its name matches.
/// Returns a note for each that matches none; a stream that matches none at all is an InputError.
std::vector<std::string> attach_scans(const std::map<size_t, Material*>& recordings, const NameIndex& names,
                                      const MediaOptions& options);

}  // namespace vitreo
