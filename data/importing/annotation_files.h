#pragma once

#include <memory>

#include "data/annotations/annotation_file.h"
#include "data/importing/name_index.h"

namespace vitreo {

/// The words that mark a file as one of `kind`, before or after its video's name.
std::string_view get_file_affixes(AnnotationKind kind);

/// Files of one kind, matched to videos by their own names or by a column of theirs.
class AnnotationFiles {
 public:
  /// `language` chooses among files such as a.en.vtt and a.de.vtt. `names` must outlive this.
  AnnotationFiles(AnnotationKind kind, const NameIndex& names, std::string_view language, ColumnOverrides columns = {});

  /// A file or a folder that the user has named. One that fits no video at all is an InputError.
  void add(const fs::path& path);

  /// The subtitles that lie in a folder of videos.
  void add_subtitles_in(const fs::path& folder);

  /// Nothing if no file is about this video. Two that fit equally well are an InputError.
  std::optional<AnnotationTrack> read(size_t video) const;

  /// The files, and the videos named in tables, that fit no video.
  const std::vector<std::string>& unmatched() const { return unmatched_; }

 private:
  struct Candidate {
    fs::path path;
    std::array<int, 4> rank{};                    ///< The lowest wins.
    std::shared_ptr<const AnnotationFile> sheet;  ///< Only of a table for many videos.
    std::vector<std::string> spellings;           ///< Of this video in that table.
  };

  void add_file(const fs::path& file);
  void add_folder(const fs::path& folder);
  bool add_by_name(const fs::path& file, bool allows_other_affix);
  bool add_by_rows(const fs::path& file);
  AnnotationTrack read(const Candidate& candidate, size_t video) const;

  AnnotationKind kind_;
  const NameIndex* names_;
  std::string language_;
  ColumnOverrides columns_;
  std::map<size_t, std::vector<Candidate>> candidates_;
  std::vector<std::string> unmatched_;
};

}  // namespace vitreo
