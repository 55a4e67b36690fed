#pragma once

#include "app/commands/import/annotator.h"

namespace vitreo {

/// The text with which an import ends.
class ImportSummary {
 public:
  void add(const ImportedVideo& video, Change change);

  /// A line about the import as a whole.
  void note(const std::string& line) { notes_ += line + '\n'; }

  /// `manifest` is null if the dataset is empty.
  std::string text(const fs::path& dataset, const Json& manifest) const;

 private:
  std::string videos_;
  std::string notes_;
  size_t count_ = 0;
  std::map<std::string, double> seconds_by_phase_;
  std::map<AnnotationKind, size_t> lacking_;
};

}  // namespace vitreo
