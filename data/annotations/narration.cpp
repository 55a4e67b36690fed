#include "data/annotations/narration.h"

#include <regex>

#include "core/error.h"
#include "core/json_limits.h"
#include "core/text.h"

namespace vitreo {
namespace {

constexpr double kSeamS = 0.25;
constexpr double kMaxWordGapS = 2;
constexpr size_t kMaxTranscriptBytes = size_t{256} << 20U;

/// How many of a caption's first lines are the last lines of the caption just before it.
size_t lines_carried_over(const Caption& before, const Caption& caption) {
  if (caption.start_s > before.end_s + kSeamS) return 0;
  for (size_t count = std::min(before.lines.size(), caption.lines.size()); count > 0; --count) {
    if (std::ranges::equal(std::span(before.lines).last(count), std::span(caption.lines).first(count))) return count;
  }
  return 0;
}

/// A speaker may well say one thing twice; only rolling captions keep a line while they add another.
bool is_rolling(const std::vector<Caption>& captions) {
  return std::ranges::adjacent_find(captions, [](const Caption& before, const Caption& caption) {
           const size_t carried = lines_carried_over(before, caption);
           return carried > 0 && carried < caption.lines.size();
         }) != captions.end();
}

/// Whisper and WhisperX can repeat a sentence once for each word, with that word highlighted, and plain in the pauses.
std::vector<Caption> merge_highlighted_words(const std::vector<Caption>& captions) {
  std::vector<Caption> merged;
  for (const Caption& caption : captions) {
    const bool repeats = !merged.empty() && caption.lines == merged.back().lines &&
                         caption.start_s <= merged.back().end_s + kMaxWordGapS;
    if (repeats && caption.highlight_end > merged.back().highlight_end) {
      merged.back().highlight_end = caption.highlight_end;
    } else if (!repeats || caption.highlight_end > 0 || merged.back().highlight_end == 0) {
      merged.push_back(caption);
    }
    merged.back().end_s = std::max(merged.back().end_s, caption.end_s);
  }
  return merged;
}

/// Removes a diarization label such as "[SPEAKER_00]: ", and joins the words with single spaces.
std::string clean_cue_text(std::string_view text) {
  static const std::regex speaker(R"(^\[SPEAKER_\d+\]:? ?)");
  const std::string words = single_spaced(text);
  return words.starts_with('[') ? std::regex_replace(words, speaker, "", std::regex_constants::format_first_only)
                                : words;
}

/// Python's json module writes NaN and Infinity, which JSON does not have. Each becomes null.
std::string replace_non_finite_numbers(std::string_view text) {
  std::string result;
  bool in_string = false;
  for (size_t at = 0; at < text.size();) {
    constexpr std::array<std::string_view, 3> kWords = {"NaN", "Infinity", "-Infinity"};
    const auto* word = std::ranges::find_if(
        kWords, [&](auto candidate) { return !in_string && text.substr(at).starts_with(candidate); });
    if (word != kWords.end()) {
      result += "null";
      at += word->size();
      continue;
    }
    if (text[at] == '"') in_string = !in_string;
    const size_t length = in_string && text[at] == '\\' ? 2 : 1;
    result += text.substr(at, length);
    at += length;
  }
  return result;
}

AnnotationTrack::Entry entry_of(const Json& segment) {
  const std::string text = clean_cue_text(segment.at("text").get<std::string>());
  if (segment.contains("offsets")) {  // whisper.cpp
    return {
        segment["offsets"].at("from").get<double>() / 1000, segment["offsets"].at("to").get<double>() / 1000, {}, text};
  }
  if (segment.contains("timestamp")) {  // transformers, whose last chunk may have no end
    const Json& end = segment["timestamp"].at(1);
    return {segment["timestamp"].at(0), end.is_null() ? kMissing : end.get<double>(), {}, text};
  }
  const double start_s = segment.at("start");
  if (segment.contains("duration")) return {start_s, start_s + segment["duration"].get<double>(), {}, text};
  return {start_s, segment.at("end").is_null() ? kMissing : segment["end"].get<double>(), {}, text};
}

void read_json_into(AnnotationTrack& table) {
  const std::string text = replace_non_finite_numbers(read_text(table.path, kMaxTranscriptBytes));
  check_json_limits(text, table.path);
  const Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) throw InputError("{}: is not valid JSON", table.path);
  const Json* segments = &json;
  for (const char* key : {"chunks", "transcription", "segments"}) {
    if (json.contains(key)) segments = &json[key];
  }
  if (!segments->is_array()) throw InputError("{}: is not Whisper's JSON, which has a list of `segments`", table.path);
  for (const Json& segment : *segments) {
    const std::string place = fmt::format("{}: segment {}", table.path, table.entries.size() + 1);
    try {
      table.entries.push_back(entry_of(segment));
    } catch (const Json::exception&) {
      throw InputError("{}: needs `start` and `end` in seconds, and `text`", place);
    }
    if (table.entries.back().start < 0) throw InputError("{}: starts at a negative time", place);
    table.entries.back().location = place;
  }
}

}  // namespace

bool is_transcript_file(const fs::path& path) {
  const std::string extension = lower(path.extension().string());
  return extension == ".srt" || extension == ".vtt" || extension == ".json";
}

AnnotationTrack convert_captions(const fs::path& path, const std::vector<Caption>& captions) {
  AnnotationTrack track{path, AnnotationKind::narration, TimeUnit::seconds};
  const std::vector<Caption> merged = merge_highlighted_words(captions);
  const bool rolling = is_rolling(merged);
  for (size_t i = 0; i < merged.size(); ++i) {
    const Caption& caption = merged[i];
    const auto new_lines =
        std::span(caption.lines).subspan(rolling && i > 0 ? lines_carried_over(merged[i - 1], caption) : 0);
    if (new_lines.empty()) continue;
    track.entries.push_back({caption.start_s,
                             caption.end_s,
                             {},
                             clean_cue_text(fmt::format("{}", fmt::join(new_lines, " "))),
                             fmt::format("{}:{}", path, caption.line)});
  }
  return track;
}

AnnotationTrack read_transcript(const fs::path& path) {
  if (lower(path.extension().string()) == ".json") {
    AnnotationTrack track{path, AnnotationKind::narration, TimeUnit::seconds};
    read_json_into(track);
    return track;
  }
  const std::vector<Caption> captions = read_captions(path);
  if (const std::string text = captions.empty() ? read_text(path) : "";
      !trim(text).empty() && !text.starts_with("WEBVTT"))
    throw InputError("{}: has no line of times such as 00:01:05,000 --> 00:01:08,000", path);
  return convert_captions(path, captions);
}

bool is_speech(std::string_view text) {
  text = trim(text);
  const auto is_note = [&](char open, char close) {
    return text.starts_with(open) && text.find(close) == text.size() - 1;
  };
  return !text.empty() && !is_note('[', ']') && !is_note('(', ')') && !text.starts_with("♪");
}

}  // namespace vitreo
