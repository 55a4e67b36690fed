#pragma once

#include "app/commands/import/import.h"
#include "data/annotations/alignment.h"
#include "data/importing/annotation_files.h"
#include "data/importing/import_folder.h"

namespace vitreo {

/// A recording on its way into the dataset.
struct ImportedVideo {
  Material recording;
  size_t index = 0;  ///< In the NameIndex.
  Sequence sequence;
  std::map<AnnotationKind, std::string>
      sources;  ///< Where each annotation came from and how it was read, for the summary.
  std::vector<std::string> notes;
};

/// Gives recordings their phases, narration, keysteps and abstracts, from the best source that each has.
class Annotator {
 public:
  /// Matches the files that the options name to the videos, and writes nothing.
  Annotator(const ImportOptions& options, const NameIndex& names, const std::set<fs::path>& video_folders);

  /// Decodes the recording if need be, and fills in the rest of its sequence.
  void annotate(ImportedVideo& video, ImportFolder& folder);

  PhaseNames& phase_names() { return phase_names_; }

  /// A line for each kind of thing in the files that found no use.
  std::vector<std::string> leftovers() const;

 private:
  /// Those that the command has an option for.
  std::set<AnnotationKind> get_requested_kinds() const;
  std::map<AnnotationKind, AnnotationTrack> read_tables(ImportedVideo& video, const ImportFolder& folder) const;
  void add_track(ImportedVideo& video, AnnotationTrack track, const VideoClock& clock,
                 std::optional<std::vector<Keystep>>& segments);

  /// The subtitles beside or inside each file of the video, in that file's own times; empty if no file has any.
  std::vector<AnnotationTrack> read_subtitles_by_part(const Footage& footage) const;
  void transcribe(ImportedVideo& video, const ImportFolder& folder, const Pictures& pictures);
  std::vector<std::string> label(ImportedVideo& video, const std::optional<std::vector<Keystep>>& segments,
                                 size_t frames) const;

  const ImportOptions* options_;
  std::map<AnnotationKind, AnnotationFiles> files_;
  AnnotationFiles subtitles_;
  PhaseNames phase_names_;
  std::optional<Transcriber> transcriber_;
};

}  // namespace vitreo
