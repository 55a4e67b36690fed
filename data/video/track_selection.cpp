#include "data/video/track_selection.h"

#include <algorithm>
#include <ranges>

#include "core/text.h"
#include "data/clock.h"

namespace vitreo {
namespace {

bool has_disposition(const AVStream* track, int flags) { return (track->disposition & flags) != 0; }

std::string get_track_tag(const AVStream* track, const char* key) {
  const AVDictionaryEntry* tag = av_dict_get(track->metadata, key, nullptr, 0);
  return tag != nullptr ? lower(tag->value) : "";
}

bool is_readable(const AVStream* track) {
  const AVCodecParameters& codec = *track->codecpar;
  if (codec.codec_type == AVMEDIA_TYPE_SUBTITLE) {
    const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec.codec_id);
    return descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  }
  // FFmpeg also offers cover art, and text files drawn as a terminal would, as video.
  return !has_disposition(track, AV_DISPOSITION_ATTACHED_PIC) && codec.codec_id != AV_CODEC_ID_ANSI;
}

/// Containers use ISO 639-2 codes, most of which start with the two-letter code.
bool has_language(const AVStream* track, std::string_view language) {
  static const auto irregular_codes =
      split("de:ger es:spa pt:por zh:chi ja:jpn nl:dut nl:nld sv:swe pl:pol tr:tur cs:cze cs:ces el:gre fa:per", " ");
  const std::string code = lower(language.substr(0, language.find_first_of("-_")));
  const std::string tag = get_track_tag(track, "language");
  return !code.empty() && (tag.starts_with(code) || std::ranges::contains(irregular_codes, code + ':' + tag));
}

/// 0 if the container does not state it. Matroska has it in a tag, and FFmpeg may give the whole file's instead.
double get_track_duration_s(const AVStream* track) {
  const double stated_s = static_cast<double>(std::max<int64_t>(track->duration, 0)) * av_q2d(track->time_base);
  return parse_clock(get_track_tag(track, "DURATION")).value_or(stated_s);
}

int64_t count_pixels(const AVStream* track) { return int64_t{track->codecpar->width} * track->codecpar->height; }

/// Removes title images and previews. Muxers mark the first track as the default, so that mark does not save one.
void remove_secondary_videos(std::vector<AVStream*>& tracks) {
  const AVStream* first = tracks[0];
  const double longest_s = std::ranges::max(tracks | std::views::transform(get_track_duration_s));
  std::erase_if(tracks, [&](const AVStream* track) {
    return get_track_duration_s(track) > 0 && 2 * get_track_duration_s(track) < longest_s;
  });
  const int64_t max_pixel_count = std::ranges::max(tracks | std::views::transform(count_pixels));
  if (tracks[0] == first && count_pixels(first) < max_pixel_count && 4 * count_pixels(first) <= max_pixel_count)
    tracks.erase(tracks.begin());
}

}  // namespace

AVStream* select_track(const AVFormatContext& container, AVMediaType type, std::string_view language) {
  std::vector<AVStream*> tracks;
  for (AVStream* track : std::span(container.streams, container.nb_streams)) {
    if (track->codecpar->codec_type == type && is_readable(track)) tracks.push_back(track);
  }
  if (tracks.empty()) return nullptr;
  if (type == AVMEDIA_TYPE_VIDEO) remove_secondary_videos(tracks);
  return *std::ranges::max_element(tracks, {}, [&](const AVStream* track) {
    return std::tuple(has_language(track, language), !has_disposition(track, AV_DISPOSITION_FORCED),
                      has_disposition(track, AV_DISPOSITION_DEFAULT), count_pixels(track));
  });
}

}  // namespace vitreo
