#pragma once

#include "core/settings/section.h"

namespace vitreo {

VITREO_ENUM(BatchNormScope, automatic, local, synchronized)
VITREO_ENUM(DeviceChoice, automatic, cpu, cuda)
VITREO_ENUM(EncoderKind, small, detailed)
VITREO_ENUM(OptimiserKind, adamw, muon)
VITREO_ENUM(Precision, automatic, fp32, bf16)

struct DataSettings : Section {
  std::string scene = text("scene", "tiny", "The scene that is simulated when no --data is given.");
  bool add_scene = flag("add_scene", false, "Also simulates it when no --data has B-scans, as one more source.");
  std::vector<double> weights =
      numbers("weights", {0.001, 1e7},
              "How often each source is drawn, in order. With none, by its number of sequences; a live source larger "
              "than the window then counts as much as all other sources together.");
  int train_sequences =
      integer("train_sequences", {1, 1e7}, 170,
              "Operations of a live source to train on. Each stage visits only as many as its steps can use.");
  int validation_sequences = integer("validation_sequences", {0, 1e4}, 0,
                                     "Operations of a live source, on other eyes, that choose checkpoints.");
  int test_sequences = integer("test_sequences", {1, 1e5}, 24, "Operations of a live source, on other eyes, to score.");
  float validation_share =
      number("validation_share", {0, 0.9}, 0, "Share of a stored dataset's eyes or groups that chooses checkpoints.");
  float test_share =
      number("test_share", {0, 0.9}, 0.2, "Share of a stored dataset's eyes or groups that is held out.");
  int folds = integer("folds", {1, 1000}, 1,
                      "Above 1, stored datasets are cut into this many folds, and each is held out in turn.");
  int fold = integer("fold", {0, 1000}, 0, "The one fold to hold out, from 1; 0 trains a run for each.");
  float label_jitter_s =
      number("label_jitter_s", {0, 600}, 0,
             "Moves each phase boundary of the training labels by up to this much, to measure label refinement.");
  int window =
      integer("window", {2, 1e5}, 170, "Sequences that batches draw from at a time. It moves through them all.");
  bool store =
      flag("store", false,
           "Writes a live source's training operations under checkpoints/, so that each is rendered only once.");
  float memory_gb = number("memory_gb", {0, 1e4}, 8,
                           "Budget that the caches of frames and frozen features share. Frames beyond it are read for "
                           "each batch. It never changes a result.");
  int prefetch_batches =
      integer("prefetch_batches", {-1, 64}, -1,
              "Batches that load ahead of the step; -1 means 8 on CUDA and 0 on a CPU. It never changes a result.");
};

struct InputSettings : Section {
  int image_px =
      integer("image_px", {64, 1024}, 160, "Side of the middle square of the microscope frame, once resized.");
  Size scan_px = pixels("scan_px", {16, 1024}, {48, 96}, "Columns and rows of a B-scan, once resized.");
  float scan_range_db = number("scan_range_db", {0, 100}, 42,
                               "Span of a B-scan's grey scale, so that resizing can average intensities; with 0 it "
                               "averages grey levels.");
  float fps = number("fps", {0.1, 60}, 2, "Frames a second that the model sees.");
};

struct ModelSettings : Section {
  std::string image_weights =
      text("image_weights", "",
           "A ResNet: a Hugging Face name, a folder or a file. With none, a small encoder is learnt from scratch.");
  std::string text_weights =
      text("text_weights", "",
           "A BERT, which stays frozen: a Hugging Face name or a folder. With none, a bag of words is learnt.");
  std::string peskavlp =
      path("peskavlp", "A PeskaVLP checkpoint, whose ResNet, projection and BERT replace those two.");
  EncoderKind encoders = choice<EncoderKind>("encoders", "small",
                                             "Those learnt from scratch. Detailed ones also give the tip, an interval "
                                             "for distance, and answers from B-scans alone.");
  int width = integer("width", {4, 128}, 16, "Channels of the first layers of those; the deeper ones scale with it.");
  int embedding = integer("embedding", {8, 2048}, 96, "Dimensions of the shared latent space.");
  int glimpse_px = integer("glimpse_px", {16, 256}, 32, "Side of the patch about the tip that is seen in full detail.");
  int temporal_channels = integer("temporal_channels", {4, 512}, 48, "Channels of MS-TCN++.");
  int temporal_layers =
      integer("temporal_layers", {0, 16}, 6,
              "Layers of its first stage; the others have one fewer. With 0, each frame is judged alone.");
  int refinements = integer("refinements", {0, 8}, 2, "Its refinement stages.");
  float dropout = number("dropout", {0, 0.9}, 0.3, "Dropout probability in the temporal model.");
  BatchNormScope batch_norm =
      choice<BatchNormScope>("batch_norm", "automatic",
                             "Whether batch norm's statistics are local to each rank or synchronized across ranks; "
                             "automatic is local on CUDA and synchronized on a CPU.");
};

/// The defaults differ from stage to stage, so each passes its own.
struct Schedule : Section {
  Schedule(const Section& place, int usual_steps, int usual_batch, double usual_rate, const std::string& batch_unit)
      : Section(place),
        steps(integer("steps", {0, 1e9}, usual_steps, "Optimiser steps.")),
        batch(integer("batch", {1, 1e5}, usual_batch, batch_unit + " in a step.")),
        learning_rate(
            number("learning_rate", {1e-8, 1}, usual_rate, "Peak rate, between a warm-up and a cosine decay.")),
        weight_decay(number("weight_decay", {0, 1}, 0.05, "Decoupled weight decay.")) {}

  int steps;
  int batch;
  float learning_rate;
  float weight_decay;
};

struct StageSettings : Schedule {
  using Schedule::Schedule;
  std::string from = path("from", "An earlier run, whose weights this stage starts from.");
  int max_simulated_sequences = integer("max_simulated_sequences", {0, 1e7}, 0,
                                        "Most sequences of each simulated source that the window visits in this stage; "
                                        "0 for as many as its steps can use.");
};

struct StageASettings : StageSettings {
  int clip_frames = integer("clip_frames", {1, 256}, 2, "Frames averaged for a narration clip.");
  int keystep_frames = integer("keystep_frames", {1, 256}, 2, "Frames averaged for a keystep.");
  int video_frames = integer("video_frames", {1, 256}, 6, "Frames averaged for a whole video.");
  int frames_at_once = integer(
      "frames_at_once", {2, 1e6}, 1000000,
      "Largest micro-batch, in frames. Memory may lower it. A larger batch costs a second forward pass, not memory.");
  bool views = flag("views", false, "Adds two augmented views of each clip, and SimCLR between them.");
  float order =
      number("order", {0, 100}, 0, "Weight of the soft-DTW term, which aligns a video's frames with its keysteps.");
  float jaw_emphasis =
      number("jaw_emphasis", {1, 10}, 2.5, "How much likelier a passage that shows forceps is to be drawn.");
  float distorted_share =
      number("distorted_share", {0, 1}, 0, "Share of the frames that are turned, tinted, blurred and made noisy.");
  float supervision = number("supervision", {0, 100}, 1, "Weight of the simulator's tip, jaw and distance labels.");
  float phase_supervision = number("phase_supervision", {0, 100}, 0, "Weight of each frame's phase label.");
  float text = number("text", {0, 100}, 1, "Weight of the losses against text.");
};

struct StageBSettings : StageSettings {
  int hard_negatives =
      integer("hard_negatives", {0, 1000}, 0,
              "Other frames of its own video that come with each. Above 0, NCE over the batch replaces the triplet.");
  float near_emphasis =
      number("near_emphasis", {1, 20}, 1, "How much likelier a frame with the tip within 1.2 mm is to be drawn.");
  float open_emphasis = number("open_emphasis", {1, 20}, 1,
                               "The same for open jaws, whose tip is a point between them that no scan shows.");
  float stretched_share =
      number("stretched_share", {0, 1}, 0, "Share of the B-scans that are stretched to another width and depth.");
  float resampled_share =
      number("resampled_share", {0, 1}, 0.6,
             "Share of the B-scans that get the resolution, speckle or extent of another device. With 0, "
             "the run uses only B-scans of the sizes that it was trained on.");
  float supervision =
      number("supervision", {0, 100}, 1, "Weight of the simulator's tip row, surface row and distance labels.");
};

struct StageCSettings : StageSettings {
  int frames = integer("frames", {2, 1e6}, 64, "Longest stretch of a sequence in a step.");
  float oct_dropout = number("oct_dropout", {0, 1}, 0.5, "Chance that a sequence comes without its B-scans.");
  float microscope_dropout =
      number("microscope_dropout", {0, 1}, 0.25,
             "Chance that one with B-scans comes without the microscope, if the encoders are detailed.");
  float regression = number("regression", {0, 1000}, 4, "Weight of the jaw and distance head.");
  float refine_s =
      number("refine_s", {0, 600}, 0,
             "How far an inexact phase boundary of the training labels may move to where the embeddings change.");
  bool online = flag("online", true, "Also trains a causal model, for predict --online.");
};

struct EpochSchedule : Schedule {
  using Schedule::Schedule;
  float epochs = number("epochs", {0, 1e4}, 0, "Above 0, passes over the questions, which then decide the steps.");
};

struct VidlmSettings : Section {
  std::string language_model =
      text("language_model", "",
           "Qwen2-VL, or a Qwen2 or SmolLM2 that then sees through Stage A's encoder: a Hugging Face name or a folder. "
           "With none, the run answers no questions.");
  std::string system = text("system", "You explain surgery.", "The system message.");
  int frames = integer("frames", {1, 4096}, 32, "Most frames taken from a video, and from a clip.");
  int frame_px = integer("frame_px", {28, 2048}, 224, "For Qwen2-VL, a frame's area is at most the square of this.");
  int frames_per_token =
      integer("frames_per_token", {1, 64}, 2, "With Stage A's encoder, the frames that share a token.");
  int summaries = integer("summaries", {0, 256}, 0,
                          "With that encoder, further tokens that each sum up the frames for one kind of question.");
  bool video = flag("video", true, "Without it, the model learns and answers from the words alone, as a baseline.");
  bool stage_focus = flag("stage_focus", true,
                          "Looks at a clip densely, after describing the whole video. Without it, "
                          "only the clip's times are given.");
  bool fusion =
      flag("fusion", true, "With that, Multi-frequency Fusion Attention adds the whole video's tokens to the clip's.");
  int rank = integer("rank", {1, 512}, 8, "Of each phase's LoRA, on every linear layer of the language model.");
  float alpha = number("alpha", {0.01, 1024}, 16, "Over the rank, its scale.");
  int tokens_at_once =
      integer("tokens_at_once", {1, 1e6}, 512,
              "Tokens in one pass, or one clip if that has more. A batch adds up its passes' gradients.");
  bool recompute =
      flag("recompute", false, "Gradient checkpointing: holds one layer's activations, for a second forward pass.");
  int answer_tokens = integer("answer_tokens", {1, 1e5}, 64, "An answer is cut off after this many.");
  EpochSchedule finder{section("finder"), 400, 32, 3e-3, "Questions"};
  EpochSchedule alignment{section("alignment"), 1200, 32, 3e-3, "Clips and videos, each with all its questions,"};
  EpochSchedule whole_video{section("whole_video"), 100, 4, 2e-3, "Videos, each with all its questions,"};
  EpochSchedule clip{section("clip"), 600, 2, 2e-3, "Clips, each with all its questions,"};
};

struct ValidationSettings : Section {
  int checks = integer("checks", {1, 1e4}, 8,
                       "Times in a stage that its weights are tried on the validation data. The best are kept.");
  int batches = integer("batches", {1, 1e4}, 8, "Batches in each check of Stages A and B. Stage C takes whole videos.");
};

/// How to train. The defaults are the `demo` recipe.
struct Recipe : Section {
  DeviceChoice device =
      choice<DeviceChoice>("device", "automatic", "Where to train; automatic takes CUDA if it is there.");
  Precision precision = choice<Precision>("precision", "automatic",
                                          "Of a ResNet, a language model, and the small microscope encoder while it "
                                          "trains; automatic takes bf16 where the device has it.");
  bool cuda_graphs = flag("cuda_graphs", true, "On one GPU, replays the steps of small models as CUDA graphs.");
  bool cudnn_benchmark =
      flag("cudnn_benchmark", true, "On CUDA, Stage A times cuDNN's convolution algorithms and uses the fastest.");
  OptimiserKind optimiser = choice<OptimiserKind>(
      "optimiser", "adamw", "With muon, matrices and kernels take orthogonalised steps, and the rest AdamW's.");
  float checkpoint_every_s = number("checkpoint_every_s", {0, 1e6}, 30, "Time between checkpoints.");
  std::vector<std::string> prompts = texts(
      "prompts",
      {"Ports and an infusion tube are put through the white of the eye.",
       "A probe cuts and sucks out the gel that fills the eye.",
       "Colour is squirted on the retina and rinsed off to reveal a thin film.",
       "Forceps pinch a thin film and peel it off the retina.",
       "The outer retina is searched for breaks, and treated with laser or air."},
      "One sentence for each phase, in order, for the zero-shot baseline. Your own phases get their names by default.");
  DataSettings data{section("data")};
  InputSettings input{section("input")};
  ModelSettings model{section("model")};
  ValidationSettings validation{section("validation")};
  StageASettings stage_a{StageSettings(section("stage_a"), 2100, 48, 4e-3, "Frames")};
  StageBSettings stage_b{StageSettings(section("stage_b"), 600, 48, 4e-3, "Frames")};
  StageCSettings stage_c{StageSettings(section("stage_c"), 300, 8, 2e-3, "Sequences")};
  Schedule presence{section("presence"), get_default_presence_steps(), 48, 4e-3, "Frames"};
  VidlmSettings vidlm{section("vidlm")};

  /// At most a quarter of the other stages' steps.
  int get_default_presence_steps() const {
    constexpr int kMaxSteps = 500;
    const int64_t other_steps = int64_t{stage_a.steps} + stage_b.steps + stage_c.steps;
    return static_cast<int>(std::min<int64_t>((other_steps + 3) / 4, kMaxSteps));
  }

  bool answers_questions() const { return !vidlm.language_model.empty(); }
};

const SettingsTable& recipe_table();
Config load_recipe(const ConfigChoice& choice);

}  // namespace vitreo
