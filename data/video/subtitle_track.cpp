#include "data/video/subtitle_track.h"

#include "data/video/decoder.h"

namespace vitreo {
namespace {

/// The text of an ASS event, which is its ninth field, with line breaks as newlines.
std::string extract_event_text(std::string_view event) {
  constexpr int kLeadingFieldCount = 8;
  for (int field = 0; field < kLeadingFieldCount; ++field) event.remove_prefix(event.find(',') + 1);
  std::string text;
  for (size_t at = 0; at < event.size(); ++at) {
    const bool is_escape =
        event[at] == '\\' && at + 1 < event.size() && std::string_view("Nnh").contains(event[at + 1]);
    text += !is_escape ? event[at] : event[++at] == 'h' ? ' ' : '\n';
  }
  return text;
}

std::string decode_text(Decoder& decoder, const AVPacket& packet) {
  // These packets are markup already, and FFmpeg's decoders would drop "<25 mmHg ... >" as a tag.
  const AVCodecID codec = decoder.stream().codecpar->codec_id;
  if (codec == AV_CODEC_ID_SUBRIP || codec == AV_CODEC_ID_WEBVTT || codec == AV_CODEC_ID_TEXT)
    return {packet.data, std::find(packet.data, packet.data + packet.size, 0)};
  std::string text;
  for (const std::string& event : decoder.decode_subtitle(packet)) text += extract_event_text(event) + '\n';
  return text;
}

}  // namespace

std::vector<Caption> read_subtitle_track(const fs::path& video, std::string_view language) {
  Decoder decoder(video, AVMEDIA_TYPE_SUBTITLE, language);
  std::vector<Caption> captions;
  if (!decoder.has_track()) return captions;
  decoder.discard_other_tracks();
  while (const AVPacket* packet = decoder.next_packet()) {
    if (packet->pts == AV_NOPTS_VALUE) continue;
    const double start_s = decoder.seconds(packet->pts);
    const double end_s = start_s + static_cast<double>(packet->duration) * av_q2d(decoder.stream().time_base);
    Caption caption{rounded_s(std::max(start_s, 0.0)), rounded_s(end_s), {}, captions.size() + 1};
    const std::string text = valid_text(decode_text(decoder, *packet));
    for (const std::string_view line : lines_of(text)) caption.add_line(line);
    if (!caption.lines.empty() && caption.end_s >= caption.start_s) captions.push_back(std::move(caption));
  }
  return captions;
}

}  // namespace vitreo
