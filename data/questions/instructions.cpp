#include "data/questions/instructions.h"

#include <cmath>

#include "core/error.h"
#include "data/clock.h"

namespace vitreo {
namespace {

constexpr std::string_view kPlaceholder = "<video>";

double seconds_in(const Json& timecode) {
  if (timecode.is_number()) return timecode;
  const std::string_view text = trim(timecode.get_ref<const std::string&>());
  const auto seconds = !text.contains(':') ? parse_number(text) : parse_clock(text);
  if (!seconds) throw InputError("{:?} is no time", text);
  return *seconds;
}

std::string words_of(const Json& messages, std::string_view role) {
  const auto has_role = [&](const Json& message) { return lower(message.at("role").get<std::string>()) == role; };
  if (!messages.is_array() || std::ranges::count_if(messages, has_role) != 1)
    throw InputError("messages must hold one turn of the user and one of the assistant");
  std::string text = std::ranges::find_if(messages, has_role)->at("content");
  if (const size_t at = text.find(kPlaceholder); role == "user" && at != std::string::npos)
    text.erase(at, kPlaceholder.size());
  if (trim(text).empty()) throw InputError("the {} says nothing", role);
  return std::string(trim(text));
}

std::optional<Role> role_in(const Json& record) {
  if (!record.contains("split")) return std::nullopt;
  return read_role(record["split"].get<std::string>(), "split");
}

}  // namespace

double TimeSpan::overlap(TimeSpan other) const {
  return std::max(std::min(end_s, other.end_s) - std::max(start_s, other.start_s), 0.0) /
         (std::max(end_s, other.end_s) - std::min(start_s, other.start_s));
}

TimeSpan TimeSpan::within(double length_s, const std::string& video) const {
  if (start_s >= length_s)
    throw InputError("{}: a clip starts at {:g} s, but the video ends at {:g} s", video, start_s, length_s);
  return {start_s, std::min(end_s, length_s)};
}

TimeSpan read_clip(const Json& timecodes) {
  if (!timecodes.is_array() || timecodes.size() != 2) throw InputError("timecodes must be [start, end]");
  TimeSpan clip{seconds_in(timecodes[0]), seconds_in(timecodes[1])};
  if (clip.end_s == -1) clip.end_s = INFINITY;
  if (clip.start_s < 0 || clip.end_s <= clip.start_s)
    throw InputError("the clip {} must start at 0 or later, and end after that or at -1", timecodes.dump());
  return clip;
}

void to_json(Json& record, const Instruction& instruction) {
  record["messages"] = {{{"role", "user"}, {"content", std::string(kPlaceholder) + instruction.question}},
                        {{"role", "assistant"}, {"content", instruction.answer}}};
  record["tag"] = instruction.tag;
  if (const auto& clip = instruction.clip)
    record["timecodes"] = {clip->start_s, std::isinf(clip->end_s) ? -1 : clip->end_s};
  if (!instruction.kind.empty()) record["kind"] = instruction.kind;
  if (instruction.exact) record["exact"] = true;
  if (instruction.names_event) record["names_event"] = true;
}

void from_json(const Json& record, Instruction& instruction) {
  const Json timecodes = record.value("timecodes", Json());
  instruction = {words_of(record.at("messages"), "user"),
                 words_of(record.at("messages"), "assistant"),
                 record.value("tag", ""),
                 timecodes.empty() ? std::nullopt : std::optional(read_clip(timecodes)),
                 record.value("kind", ""),
                 record.value("exact", false),
                 record.value("names_event", false)};
  for (const char* tag : {kWholeVideoTag, kClipTag, kTemporalTag, kPerceptionTag}) {
    if (lower(trim(instruction.tag)) == lower(tag)) instruction.tag = tag;
  }
}

std::vector<InstructedVideo> read_instructions(const fs::path& path) {
  const Json records = read_json(path);
  if (!records.is_array() || records.empty()) throw InputError("{}: must be a list of SVU-31K records", path);
  std::vector<InstructedVideo> videos;
  std::map<fs::path, size_t> places;
  for (size_t i = 0; i < records.size(); ++i) {
    try {
      const Json& record = records[i];
      const Json& named = record.at("videos");
      if (named.size() != 1) throw InputError("videos must name one video");
      const fs::path video = fs::weakly_canonical(fs::absolute(path).parent_path() / named.front().get<std::string>());
      const auto [place, is_new] = places.try_emplace(video, videos.size());
      if (is_new) videos.push_back({video, role_in(record), {}});
      if (videos[place->second].role != role_in(record)) throw InputError("{} has another split further up", video);
      if (videos[0].role.has_value() != record.contains("split")) throw InputError("all or none must have a split");
      videos[place->second].instructions.push_back(record);
    } catch (const std::runtime_error& error) {
      throw InputError("{}: record {}: {}", path, i + 1, error.what());
    } catch (const Json::exception& error) {
      throw InputError("{}: record {} is no SVU-31K record: {}", path, i + 1, error.what());
    }
  }
  return videos;
}

std::string spell_instructions(const std::vector<InstructedVideo>& videos, const fs::path& path) {
  std::vector<std::string> lines;
  for (const InstructedVideo& video : videos) {
    const std::string place = fs::relative(video.video, fs::absolute(path).parent_path());
    for (const Instruction& instruction : video.instructions) {
      Json record = {{instruction.clip ? "id" : "total_id", lines.size()}, {"videos", {place}}};
      to_json(record, instruction);
      if (video.role) record["split"] = name_of(*video.role);
      lines.push_back(record.dump());
    }
  }
  return fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

}  // namespace vitreo
