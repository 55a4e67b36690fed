#include "data/subtitles.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "data/clock.h"

namespace vitreo {
namespace {

constexpr std::array<std::pair<char, std::string_view>, 6> kEntities = {
    {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {' ', "&nbsp;"}, {'"', "&quot;"}, {'\'', "&apos;"}}};

constexpr size_t kLongestTag = 256;
constexpr size_t kFileLimitBytes = size_t{64} << 20U;

/// Those that WebVTT cannot do without; the others are only read.
constexpr auto kEscaped = std::span(kEntities).first<3>();

std::string timestamp(double seconds) {
  const auto ms = std::llround(seconds * 1000);
  return fmt::format("{:02}:{:02}:{:02}.{:03}", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

double parse_timestamp(std::string_view text, const std::string& place) {
  const auto words = split(text, " \t");
  const auto seconds = parse_clock(words.empty() ? "" : words[0]);
  if (!seconds) throw InputError("{}: expected a time such as 00:01:05.000, not {:?}", place, trim(text));
  return std::round(*seconds * 1000) / 1000;
}

std::string with_entities(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' && escaped.ends_with('{')) {  // which would start a tag of SubStation Alpha
      escaped += "&#92;";
      continue;
    }
    const auto entity = std::ranges::find(kEscaped, c, [](const auto& pair) { return pair.first; });
    escaped +=
        entity != kEscaped.end() ? std::string(entity->second) : std::string(1, c == '\n' || c == '\r' ? ' ' : c);
  }
  return escaped;
}

/// The length of the tag that `text` starts with, or 0. "<25 mmHg and >2 mm" and "<a third, >half" are not tags.
size_t measure_tag(std::string_view text) {
  text = text.substr(0, kLongestTag);
  if (text.starts_with("{\\")) return text.find('}') + 1;
  const size_t close = text.starts_with('<') ? text.find('>') : std::string_view::npos;
  if (close == std::string_view::npos) return 0;
  const std::string tag = lower(text.substr(1, close - 1));
  if (parse_clock(tag)) return close + 1;
  const std::string_view body = std::string_view(tag).substr(tag.starts_with('/') ? 1 : 0);
  const std::string_view name = body.substr(0, body.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  const std::string_view rest = body.substr(name.size());
  const bool takes_attributes = std::ranges::contains(split("v lang font span br", " "), name);
  const bool is_tag = rest.empty() || rest == "/" || (rest.starts_with('.') && !rest.contains(' ')) ||
                      (takes_attributes && (rest.starts_with(' ') || rest.starts_with('.')));
  return !name.empty() && is_tag ? close + 1 : 0;
}

/// Appends the character of a reference such as "&amp;", "&#39;" or "&#xB5;" at the start of `markup` to `text`, and
/// returns the reference's length, or 0.
size_t decode_entity(std::string_view markup, std::string& text) {
  for (const auto& [character, entity] : kEntities) {
    if (!markup.starts_with(entity)) continue;
    text += character;
    return entity.size();
  }
  if (!markup.starts_with("&#")) return 0;
  const bool is_hexadecimal = markup.starts_with("&#x");
  int32_t code = 0;
  const auto [end, error] =
      std::from_chars(markup.begin() + (is_hexadecimal ? 3 : 2), markup.end(), code, is_hexadecimal ? 16 : 10);
  if (error != std::errc{} || end == markup.end() || *end != ';' || code < ' ' || !utf8proc_codepoint_valid(code))
    return 0;
  std::array<uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
  return end + 1 - markup.begin();
}

}  // namespace

void Caption::add_line(std::string_view markup) {
  std::string text;
  while (!markup.empty()) {
    if (const size_t length = measure_tag(markup)) {
      // Automatic captions wrap every timed word in <c>, which highlights nothing.
      if (highlight_end == 0 && markup.starts_with("</") && !markup.starts_with("</c>"))
        highlight_end = kLongestTag * lines.size() + text.size();
      if (lower(markup.substr(0, 3)) == "<br") text += ' ';
      markup.remove_prefix(length);
    } else if (const size_t entity_length = decode_entity(markup, text)) {
      markup.remove_prefix(entity_length);
    } else {
      text += markup[0];
      markup.remove_prefix(1);
    }
  }
  if (!trim(text).empty()) lines.emplace_back(trim(text));
}

std::string to_webvtt(const std::vector<Cue>& cues) {
  std::string vtt = "WEBVTT\n";
  for (const Cue& cue : cues) {
    vtt += fmt::format("\n{} --> {}\n{}\n", timestamp(cue.start_s), timestamp(cue.end_s), with_entities(cue.text));
  }
  return vtt;
}

std::vector<Caption> read_captions(const fs::path& path) {
  const std::string text = read_text(path, kFileLimitBytes);
  const std::vector<std::string_view> lines = lines_of(text);
  const auto has_times = [&](size_t i) { return i < lines.size() && lines[i].contains("-->"); };
  std::vector<Caption> captions;
  bool in_cue = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trim(lines[i]);
    const bool after_blank = i > 0 && trim(lines[i - 1]).empty();
    if (has_times(i)) {
      const std::string place = fmt::format("{}:{}", path, i + 1);
      const size_t arrow = line.find("-->");
      const Caption& cue = captions.emplace_back(Caption{
          parse_timestamp(line.substr(0, arrow), place), parse_timestamp(line.substr(arrow + 3), place), {}, i + 1});
      if (cue.end_s < cue.start_s) {
        throw InputError("{}: the cue ends ({}) before it starts ({})", place, timestamp(cue.end_s),
                         timestamp(cue.start_s));
      }
      in_cue = true;
    } else if (line.empty()) {
      // Automatic captions start with a blank line where the line above is yet to come.
      in_cue = in_cue && captions.back().lines.empty();
    } else if ((has_times(i + 1) && (after_blank || parse_number(line))) || (after_blank && line.starts_with("NOTE"))) {
      in_cue = false;
    } else if (in_cue) {
      captions.back().add_line(line);
    }
  }
  return captions;
}

std::vector<Cue> read_subtitles(const fs::path& path) {
  std::vector<Cue> cues;
  for (const Caption& caption : read_captions(path)) {
    cues.push_back({caption.start_s, caption.end_s, fmt::format("{}", fmt::join(caption.lines, " "))});
  }
  return cues;
}

}  // namespace vitreo
