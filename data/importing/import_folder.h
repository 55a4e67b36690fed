#pragma once

#include <set>

#include "core/output_folder.h"
#include "data/annotations/annotation_track.h"
#include "data/annotations/phases.h"
#include "data/dataset/store.h"
#include "data/importing/drafts.h"
#include "data/importing/pictures.h"

namespace vitreo {

VITREO_ENUM(Change, added, updated, unchanged)

/// The id that follows from a recording's name, which may be empty, and the one that it gets if that is taken.
std::pair<std::string, std::string> ids_for(const Material& recording);

/// The dataset that `import` makes, and later adds to or relabels. It decodes no recording twice.
class ImportFolder {
 public:
  /// The folder must be new, empty, or imported with the same sampling.
  ImportFolder(const fs::path& path, const Sampling& sampling, bool simulated);

  /// The id that the recording has here, or will have. Each call gives another.
  std::string claim_id(const Material& recording);

  /// Earlier sequences that none of the claimed recordings will replace.
  std::vector<StoredSequence> others() const;

  /// Refuses a recording whose file held another before, or whose earlier form was `annotated` with more than is given.
  void check_nothing_is_lost(const Material& recording, const std::set<AnnotationKind>& given) const;

  Pictures pictures_of(const Material& recording);

  /// Of the keysteps or the narration.
  Draft draft(const std::string& id, AnnotationKind kind) const;

  /// A place for work that is slow to repeat.
  fs::path cache_file(const std::string& name) const { return output_.path() / ".cache" / name; }

  /// Stores the sequence with the recording's pictures, in place of its earlier form. Files that were edited within
  /// that form are first copied among the drafts, and `notes` says so.
  Change put(const Sequence& sequence, const Material& recording, std::vector<std::string>& notes);

  /// Writes the manifest of all intact sequences, and returns it; null if there are none.
  Json finish(const PhaseNames& phases);

 private:
  /// A shard with the pictures of this key, and the id in its members' names.
  std::optional<std::pair<fs::path, std::string>> shard_with(const std::string& key) const;
  void rescue_edits(const StoredSequence& stored, std::vector<std::string>& notes) const;

  Json metadata_;
  OutputFolder output_;
  std::map<std::string, StoredSequence> stored_;
  std::set<std::string> claimed_;
  std::set<std::string> replaced_;
};

}  // namespace vitreo
