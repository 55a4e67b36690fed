#include "data/speech/transcriber.h"

#include <whisper.h>

#include <cmath>
#include <numeric>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel/threads.h"
#include "core/text.h"
#include "data/annotations/narration.h"
#include "data/remote/hub.h"
#include "data/speech/audio_reader.h"

namespace vitreo {
namespace {

constexpr size_t kRate = AudioReader::kRate;
constexpr size_t kPieceSamples = 300 * kRate;
constexpr size_t kTicksPerSecond = 100;  // Whisper's unit of time
constexpr size_t kTickSamples = kRate / kTicksPerSecond;
constexpr size_t kShortestTicks = 10;

float loudness(std::span<const float> samples) {
  return std::sqrt(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0F) /
                   static_cast<float>(samples.size()));
}

/// For each tick, whether it is within 36 dB of the loud passages and above the hiss of a silent track.
std::vector<bool> audible_ticks(std::span<const float> samples) {
  std::vector<float> levels;
  for (size_t at = 0; at + kTickSamples <= samples.size(); at += kTickSamples)
    levels.push_back(loudness(samples.subspan(at, kTickSamples)));
  if (levels.empty()) return {};
  std::vector<float> ranked = levels;
  std::ranges::sort(ranked);
  const float floor = std::max(ranked[ranked.size() * 99 / 100] / 64, 3e-4F);
  std::vector<bool> audible(levels.size());
  for (size_t tick = 0; tick < levels.size(); ++tick) audible[tick] = levels[tick] > floor;
  return audible;
}

/// The first and end ticks of the stretches between long silences, in which Whisper would lose its time and its place.
std::vector<std::pair<size_t, size_t>> passages(const std::vector<bool>& audible) {
  constexpr size_t kSilenceTicks = 8 * kTicksPerSecond;
  constexpr size_t kMarginTicks = 20;
  std::vector<std::pair<size_t, size_t>> found;
  for (size_t tick = 0; tick < audible.size(); ++tick) {
    if (!audible[tick]) continue;
    if (found.empty() || tick > found.back().second + kSilenceTicks)
      found.emplace_back(tick - std::min(tick, kMarginTicks), 0);
    found.back().second = std::min(tick + kMarginTicks, audible.size());
  }
  std::erase_if(found,
                [](const auto& passage) { return passage.second - passage.first < 2 * kMarginTicks + kShortestTicks; });
  return found;
}

/// The quietest half second near the end, where a cut splits no word.
size_t pause_near_end(std::span<const float> samples) {
  constexpr size_t kWindow = kRate / 2;
  size_t best = samples.size() - kWindow;
  for (size_t at = samples.size() - 20 * kRate; at + kWindow <= samples.size(); at += kWindow / 2) {
    if (loudness(samples.subspan(at, kWindow)) < loudness(samples.subspan(best, kWindow))) best = at;
  }
  return best + kWindow / 2;
}

fs::path model_file(const std::string& model) {
  if (fs::is_regular_file(model)) return model;
  if (model.contains('/') || model.ends_with(".bin")) throw InputError("--whisper-model: {}: no such file", model);
  return ModelFiles("ggerganov/whisper.cpp").get("ggml-" + model + ".bin");
}

}  // namespace

Transcriber::Transcriber(SpeechOptions options) : options_(std::move(options)), model_(nullptr, whisper_free) {
  whisper_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
  options_.language = lower(options_.language.substr(0, options_.language.find_first_of("-_")));
  if (!options_.language.empty() && whisper_lang_id(options_.language.c_str()) < 0) {
    throw InputError("--language: Whisper knows no language {:?}; give a code such as en, de or zh", options_.language);
  }
}

whisper_context* Transcriber::model() {
  if (failure_to_load_) std::rethrow_exception(failure_to_load_);
  if (model_) return model_.get();
  try {
    const fs::path file = model_file(options_.model);
    whisper_context_params settings = whisper_context_default_params();
    settings.flash_attn = false;  // slower on a CPU
    model_.reset(whisper_init_from_file_with_params(file.c_str(), settings));
    if (!model_) throw InputError("{}: is not a whole Whisper model in whisper.cpp's GGML format", file);
  } catch (...) {
    failure_to_load_ = std::current_exception();
    throw;
  }
  return model_.get();
}

/// The work on one video.
struct Transcriber::Hearing {
  void show_progress(size_t tick) {
    const size_t now_s = std::min(tick / kTicksPerSecond, total_s);
    if (now_s > shown_s) progress.advance(now_s - std::exchange(shown_s, now_s));
  }

  size_t total_s;
  Progress progress;
  std::string language;
  size_t piece_tick = 0;  ///< Where the samples in hand start.
  size_t shown_s = 0;
  std::vector<Cue> cues;
};

void Transcriber::hear(std::span<const float> samples, const std::vector<bool>& audible, size_t first_tick,
                       size_t end_tick, Hearing& hearing) {
  whisper_full_params settings = whisper_full_default_params(WHISPER_SAMPLING_GREEDY);
  settings.n_threads = std::min(get_thread_budget(), 16);
  if (whisper_is_multilingual(model()) == 0) hearing.language = "en";
  settings.language = hearing.language.empty() ? "auto" : hearing.language.c_str();
  settings.print_progress = false;
  settings.suppress_nst = true;
  settings.n_max_text_ctx = 0;  // shown its own earlier text, Whisper repeats it through long pauses
  auto show = [&](int percent) {
    hearing.show_progress(hearing.piece_tick + first_tick + (end_tick - first_tick) * std::min(percent, 100) / 100);
  };
  settings.progress_callback_user_data = &show;
  settings.progress_callback = [](whisper_context*, whisper_state*, int percent, void* call) {
    (*static_cast<decltype(show)*>(call))(percent);
  };
  if (whisper_full(model(), settings, &samples[first_tick * kTickSamples],
                   static_cast<int>((end_tick - first_tick) * kTickSamples)) != 0) {
    throw Failure("whisper.cpp failed to transcribe");
  }

  const auto seconds = [&](size_t tick) { return static_cast<double>(hearing.piece_tick + tick) / kTicksPerSecond; };
  for (int i = 0; i < whisper_full_n_segments(model()); ++i) {
    // Whisper stretches a segment over the silence around it, and invents words where there is nothing else.
    size_t first = first_tick + whisper_full_get_segment_t0(model(), i);
    size_t end = std::min<size_t>(first_tick + whisper_full_get_segment_t1(model(), i), end_tick);
    while (first < end && !audible[first]) ++first;
    while (first < end && !audible[end - 1]) --end;
    const std::string text = single_spaced(valid_text(whisper_full_get_segment_text(model(), i)));
    if (end < first + kShortestTicks || !is_speech(text)) continue;
    hearing.cues.push_back({seconds(first), seconds(end), text});
    hearing.language = whisper_lang_str(whisper_full_lang_id(model()));
  }
}

std::vector<Cue> Transcriber::transcribe(const fs::path& video, double duration_s) {
  AudioReader audio(video);
  const auto total_s = static_cast<size_t>(duration_s);
  Hearing hearing{total_s, {"Transcribing " + video.filename().string(), total_s, "s"}, options_.language};
  std::vector<float> samples;
  for (bool more = true; more;) {
    more = audio.fill(samples, kPieceSamples);
    const size_t ticks = (more ? pause_near_end(samples) : samples.size()) / kTickSamples;
    const auto piece = std::span(samples).first(ticks * kTickSamples);
    const std::vector<bool> audible = audible_ticks(piece);
    for (const auto& [first, end] : passages(audible)) hear(piece, audible, first, end, hearing);
    samples.erase(samples.begin(), samples.begin() + std::ssize(piece));
    hearing.piece_tick += ticks;
  }
  if (!hearing.cues.empty()) hearing.show_progress(SIZE_MAX);
  return hearing.cues;
}

}  // namespace vitreo
