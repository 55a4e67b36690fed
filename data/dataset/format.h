#pragma once

#include <array>

#include "data/sequence.h"

/// The names and encodings that the dataset's writer and reader share. docs/datasets.md describes the format.
namespace vitreo::dataset_format {

constexpr int kVersion = 1;
constexpr const char* kManifest = "manifest.json";
constexpr const char* kShard = "frames.tar";
constexpr const char* kLabels = "labels.csv";
constexpr const char* kNarration = "narration.vtt";
constexpr const char* kKeysteps = "keysteps.csv";
constexpr const char* kDetails = "sequence.json";
constexpr std::array kSequenceFiles = {kShard, kLabels, kNarration, kKeysteps, kDetails};

fs::path sequence_folder(const fs::path& dataset, const std::string& id);

/// "<id>_000012.<suffix>"
std::string member_name(const Sequence& sequence, size_t frame, std::string_view suffix);
std::string member_name(const Sequence& sequence, size_t frame, Stream stream);
ImageFormat format_of(const Sequence& sequence, Stream stream);

std::string keysteps_csv(const std::vector<Keystep>& keysteps);

/// The names and contents of every file of a sequence but its shard.
std::map<std::string, std::string> text_files(const Sequence& sequence);

Sequence read_sequence(const fs::path& folder);

/// Adds the format version, and a checksum of the manifest itself.
void write_manifest(const fs::path& dataset, const Json& contents);

/// Refuses an unfinished dataset, a newer format, an altered manifest and ids that would leave the folder.
Json read_manifest(const fs::path& dataset);

}  // namespace vitreo::dataset_format
