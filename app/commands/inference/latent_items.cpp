#include "app/commands/inference/latent_items.h"

namespace vitreo {
namespace {

std::string text_at(const Sequence& sequence, size_t frame) {
  static const Json queries = yaml_asset("narration/queries.yaml");
  if (sequence.labels.has("action")) return queries.value(sequence.labels.text("action", frame), "");
  const double time_s = sequence.labels.number("time_s", frame);
  const auto cue = std::ranges::find_if(sequence.narration,
                                        [&](const Cue& said) { return said.start_s <= time_s && time_s < said.end_s; });
  return cue == sequence.narration.end() ? "" : cue->text;
}

}  // namespace

std::vector<LatentItem> latent_items(const Predictor& predictor, SampleSource& source, size_t index, size_t most,
                                     const std::optional<ScanWindow>& scan_window) {
  const auto sequence = source.get_sequence_info(index);
  const size_t count = std::min(most, sequence->frames());
  std::vector<FrameRef> frames(count);
  for (size_t i = 0; i < count; ++i) frames[i] = {index, middle_of_part(i, count, sequence->frames())};
  const auto embeddings = predictor.embed(source.read(frames, streams_seen(*sequence)), scan_window);
  std::vector<LatentItem> items;
  for (size_t i = 0; i < count; ++i) {
    const size_t frame = frames[i].frame;
    LatentItem& item = items.emplace_back(
        LatentItem{std::string(sequence->labels.text("phase", frame)), text_at(*sequence, frame), {}});
    for (const auto& [modality, each] : embeddings) item.embeddings[modality] = each[i];
    if (!item.text.empty()) item.embeddings[Modality::text] = predictor.embed(item.text);
  }
  return items;
}

}  // namespace vitreo
