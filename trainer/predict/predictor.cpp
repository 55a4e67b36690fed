#include <torch/torch.h>

#include "core/parallel/threads.h"
#include "eval/metrics/presence.h"
#include "trainer/data/feature_extractor.h"
#include "trainer/predict/follower.h"
#include "trainer/trainer.h"

namespace vitreo {
namespace {

constexpr double kZeroShotSharpness = 10;

/// The microscope's preprocessed frames, and [frame, feature] by sensor.
struct EncodedFrames {
  Tensor pixels, image_features, scan_features;
};

/// `scan_features` is undefined without a `scan_window`.
EncodedFrames encode_sensors(const Model& model, const InputSettings& input, const Batch& frames,
                             const std::optional<ScanWindow>& scan_window) {
  log_device_once("Predicting", model.device());
  const Tensor pixels = preprocess_frames(frames, Sensor::microscope, input, model.device());
  const Tensor image = compute_image_features(model, pixels);
  if (!scan_window) return {pixels, image, {}};
  const Tensor scans = preprocess_frames(frames, Sensor::oct, input, model.device(), *scan_window);
  return {pixels, image, compute_scan_features(model, scans, scan_window->depth_mm, image)};
}

Tensor compute_domain_probabilities(const Model& model, const Tensor& pixels) {
  const Tensor images = to_unit_range(resize_bytes(pixels, {PresenceHeads::kImagePx, PresenceHeads::kImagePx}));
  return model.presence->compute_domain_logits(images).sigmoid();
}

std::vector<Embedding> unit_vectors(const Tensor& rows) {
  return copy_rows_to_host(torch::nn::functional::normalize(rows));
}

class ModelWatcher : public Watcher {
 public:
  ModelWatcher(const Model& model, const Recipe& recipe, const std::vector<std::string>& phases,
               const WatchOptions& options)
      : model_(&model), recipe_(&recipe), phases_(&phases), fps_(options.fps) {
    const auto stride = static_cast<int64_t>(get_frame_stride(options.fps, recipe.input));
    for (const Method method : options.methods) {
      if (method == Method::zero_shot) {
        prompts_ = model.text->forward(recipe.prompts).detach();
      } else {
        followers_.try_emplace(method, model, method, stride, method == Method::online && options.frame_by_frame);
        if (uses_scans(method)) scan_window_ = options.scan_window;
      }
    }
  }

  void add(const Batch& frames) override {
    const torch::InferenceMode no_gradients;
    const auto [pixels, image, scans] = encode_sensors(*model_, recipe_->input, frames, scan_window_);
    if (model_->presence) add_presence(pixels, image);
    if (prompts_.defined()) {
      const Tensor cosines =
          torch::cosine_similarity(model_->embedding_of(image).unsqueeze(1), prompts_.unsqueeze(0), 2);
      zero_shot_.add((kZeroShotSharpness * cosines).softmax(1), {});
    }
    for (auto& [method, follower] : followers_) {
      const Tensor method_scans = method == Method::microscope_oct ? mask_distant_tips(image, scans) : scans;
      follower.add(model_->joint_features(uses_microscope(method) ? image : Tensor(),
                                          uses_scans(method) ? method_scans : Tensor()));
    }
    if (model_->is_detailed()) add_tips(image, frames.at(Stream::microscope).shape);
  }

  Predictions finish(const std::vector<double>& times_s) override {
    const torch::InferenceMode no_gradients;
    Predictions predictions;
    for (auto& [method, follower] : followers_) predictions[method] = follower.finish().table(times_s, *phases_);
    for (auto& [method, table] : predictions) {
      if (!model_->is_detailed() || !uses_microscope(method)) continue;
      table.add("tip_x_px", tips_x_px_, 2);
      table.add("tip_y_px", tips_y_px_, 2);
      table.add("tip_confidence", tip_confidences_, 4);
    }
    for (auto& [method, table] : predictions) {
      if (!uses_microscope(method)) continue;
      for (const auto& [name, values] : presence_confidences_)
        table.add(name, method == Method::online ? values : smooth_confidences(values, fps_), 4);
    }
    if (prompts_.defined()) predictions[Method::zero_shot] = zero_shot_.table(times_s, *phases_);
    return predictions;
  }

 private:
  /// An encoder reads the height of a tip above the scan from its mirror artefact, which only a scan of a trained depth
  /// and width shows in the right position. Other scans count as missing unless the microscope puts the tip within
  /// them.
  Tensor mask_distant_tips(const Tensor& image, const Tensor& scans) const {
    constexpr double kVisibleDepthFraction = 0.4;
    const ScanWindow window = scan_window_.value_or(ScanWindow());
    if (window.depth_fraction == 1 && window.width_fraction <= 1) return scans;
    const double depth_um = 1000 * window.depth_mm / std::max(window.depth_fraction, 1.0);
    return scans * (model_->get_distance_um(image) < kVisibleDepthFraction * depth_um).unsqueeze(1);
  }

  /// Forceps imply an instrument, and an instrument implies surgery.
  void add_presence(const Tensor& pixels, const Tensor& image) {
    const Tensor in_domain = compute_domain_probabilities(*model_, pixels);
    const Tensor tools = model_->presence->compute_instrument_logits(image).sigmoid();
    const Tensor instrument = torch::minimum(tools.select(1, 0), in_domain);
    append(presence_confidences_["in_domain_confidence"], in_domain);
    append(presence_confidences_["instrument_confidence"], instrument);
    append(presence_confidences_["forceps_confidence"], torch::minimum(tools.select(1, 1), instrument));
  }

  void add_tips(const Tensor& image, ImageShape shape) {
    const CentreCrop square(shape);
    append(tips_x_px_, model_->extra_of(image, kTipShareX) * square.side + (square.left - 0.5));
    append(tips_y_px_, model_->extra_of(image, kTipShareY) * square.side + (square.top - 0.5));
    append(tip_confidences_, model_->extra_of(image, kSeesLogit).sigmoid());
  }

  const Model* model_;
  const Recipe* recipe_;
  const std::vector<std::string>* phases_;
  double fps_;
  std::map<Method, Follower> followers_;
  Tensor prompts_;
  Answers zero_shot_;
  std::optional<ScanWindow> scan_window_;
  std::map<std::string, std::vector<double>> presence_confidences_;
  std::vector<double> tips_x_px_, tips_y_px_, tip_confidences_;
};

}  // namespace

struct Predictor::Parts {
  Recipe recipe;
  std::vector<std::string> phases;
  std::unique_ptr<Model> model;
};

Predictor::Predictor(const Recipe& recipe, const std::vector<std::string>& phases, const fs::path& weights)
    : parts_(std::make_unique<Parts>(recipe, phases, read_model(recipe, std::ssize(phases), weights))) {}

Predictor::~Predictor() = default;

bool Predictor::has_online_model() const { return parts_->model->temporal.contains(Sight::online); }

std::unique_ptr<Watcher> Predictor::watch(const WatchOptions& options) const {
  return std::make_unique<ModelWatcher>(*parts_->model, parts_->recipe, parts_->phases, options);
}

Predictions Predictor::predict(SampleSource& source, size_t index, const std::optional<ScanWindow>& scan_window) const {
  const auto sequence = source.get_sequence_info(index);
  WatchOptions options{{Method::microscope, Method::zero_shot}, sequence->fps, scan_window.value_or(ScanWindow())};
  if (has_online_model()) options.methods.push_back(Method::online);
  if (scan_window) options.methods.push_back(Method::microscope_oct);
  if (scan_window && parts_->model->is_detailed()) options.methods.push_back(Method::oct);
  const std::vector<Stream> streams = streams_seen(*sequence);

  const auto watcher = watch(options);
  const torch::Device device = parts_->model->device();
  const auto chunk_size = static_cast<size_t>(get_frames_per_read(device));
  const auto read_chunk = [&](size_t chunk) {
    const size_t end = std::min((chunk + 1) * chunk_size, sequence->frames());
    return read_for_device(source, frame_range(index, chunk * chunk_size, end), streams, device);
  };
  prefetch_ordered(0, (sequence->frames() + chunk_size - 1) / chunk_size, device.is_cpu() ? 0 : 2, read_chunk,
                   [&](size_t /*chunk*/, const Batch& frames) { watcher->add(frames); });
  return watcher->finish(sequence->labels.numbers("time_s"));
}

std::vector<double> Predictor::compute_domain_confidences(const Batch& frames) const {
  const Model& model = *parts_->model;
  if (!model.presence) return std::vector<double>(frames.at(Stream::microscope).count, 1);
  const torch::NoGradGuard no_gradients;
  std::vector<double> confidences;
  append(confidences, compute_domain_probabilities(
                          model, preprocess_frames(frames, Sensor::microscope, parts_->recipe.input, model.device())));
  return confidences;
}

Embedding Predictor::embed(const std::string& text) const {
  const torch::NoGradGuard no_gradients;
  return unit_vectors(parts_->model->text->forward({text}))[0];
}

std::map<Modality, std::vector<Embedding>> Predictor::embed(const Batch& frames,
                                                            const std::optional<ScanWindow>& scan_window) const {
  const Model& model = *parts_->model;
  const auto [pixels, image, scans] = encode_sensors(model, parts_->recipe.input, frames, scan_window);
  std::map<Modality, std::vector<Embedding>> embeddings = {
      {Modality::microscope, unit_vectors(model.embedding_of(image))}};
  if (scans.defined()) embeddings[Modality::oct] = unit_vectors(model.embedding_of(scans));
  return embeddings;
}

}  // namespace vitreo
