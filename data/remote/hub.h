#pragma once

#include <optional>

#include "core/files.h"

namespace vitreo {

/// The files of a pretrained model: those of a folder, or those of a Hugging Face repository such as
/// "timm/resnet50.a1_in1k".
///
/// A repository's files go into the cache that huggingface_hub keeps, and those already there need no network. A
/// download that is cut short goes on from where it stopped.
class ModelFiles {
 public:
  explicit ModelFiles(std::string name_or_folder);

  const std::string& name() const { return name_; }

  /// An optional file. Nothing if the model has none or, with HF_HUB_OFFLINE, if its cached snapshot has none.
  std::optional<fs::path> find(const std::string& file) const;

  /// One of several forms of the same thing: one that needs no download, or else the first that the model has.
  std::optional<fs::path> find_any(const std::vector<std::string>& files) const;

  /// A missing file is an InputError.
  fs::path get(const std::string& file) const;

 private:
  /// Once one file is cached, the others come from the same commit.
  std::string commit() const;
  fs::path place_of(const std::string& file) const;
  std::optional<fs::path> find_file(const std::string& file, bool is_optional) const;
  std::optional<fs::path> download(const std::string& file, const std::string& revision) const;

  std::string name_;
  fs::path repository_;  ///< Its folder in the cache; empty for the user's own folder.
};

}  // namespace vitreo
