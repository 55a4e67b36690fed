#pragma once

#include "core/files.h"
#include "data/sequence.h"
#include "data/split_file.h"

// Questions with their answers, and the SVU-31K files that hold them.
namespace vitreo {

inline constexpr const char* kWholeVideoTag = "full video detailed description";
inline constexpr const char* kClipTag = "video clip description";
inline constexpr const char* kTemporalTag = "Visual Temporal Reasoning";
inline constexpr const char* kPerceptionTag = "Visual Perception Reasoning";

/// What asks for each of the two descriptions, where no other wording is given.
inline constexpr const char* kDescribeVideo = "Describe this surgical video.";
inline constexpr const char* kDescribeClip = "Describe what happens in this clip.";

/// In the whole video's time.
struct TimeSpan {
  double start_s = 0;
  double end_s = 0;
  auto operator<=>(const TimeSpan&) const = default;

  /// Intersection over union.
  double overlap(TimeSpan other) const;

  /// Cut off at the video's end. One that starts after it is an InputError.
  TimeSpan within(double length_s, const std::string& video) const;
};

struct Instruction {
  std::string question;
  std::string answer;
  std::string tag;
  std::optional<TimeSpan> clip;  ///< Nothing for the whole video.
  std::string kind;              ///< Finer than the tag.
  bool exact = false;            ///< Any other answer is wrong.
  bool names_event = false;      ///< The question itself tells which clip it is about.
  bool operator==(const Instruction&) const = default;

  /// Whether its clip could be found from the question. Of questions that others wrote, that is assumed.
  bool tells_its_clip() const { return clip && tag != kClipTag && (names_event || !exact); }
};

struct InstructedVideo {
  fs::path video;            ///< A video file, or the folder of a dataset's sequence.
  std::optional<Role> role;  ///< If the records have a `split`.
  std::vector<Instruction> instructions;
};

/// From [start, end] in seconds or as on a clock. An end of -1 becomes infinity.
TimeSpan read_clip(const Json& timecodes);

/// The paths in the file start at its folder.
std::vector<InstructedVideo> read_instructions(const fs::path& path);

/// The text of such a file at `path`.
std::string spell_instructions(const std::vector<InstructedVideo>& videos, const fs::path& path);

/// As a record, without its id and video.
void to_json(Json& record, const Instruction& instruction);
void from_json(const Json& record, Instruction& instruction);

}  // namespace vitreo
