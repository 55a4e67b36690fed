# The method of Izmitlioglu et al. (arXiv 2608.31065) at full size. It wants a GPU; docs/training.md says what the paper
# leaves open.
checkpoint_every_s: 120
data:
  scene: standard
  add_scene: true
  train_sequences: 10000
  validation_sequences: 4
  test_sequences: 5
  validation_share: 0.12
  test_share: 0.15
  window: 64
input: {image_px: 336, scan_px: [128, 256], fps: 5}
model:
  image_weights: timm/resnet50.tv_in1k
  text_weights: emilyalsentzer/Bio_ClinicalBERT
  embedding: 512
  width: 32
  temporal_channels: 64
  temporal_layers: 11
  refinements: 3
  dropout: 0.5
stage_a:
  steps: 1000
  batch: 256
  learning_rate: 8e-5
  weight_decay: 0
  clip_frames: 4
  keystep_frames: 16
  video_frames: 64
  views: true
  order: 0.1
  jaw_emphasis: 1
  supervision: 0
# These two stages take milliseconds a step, so a rollout and a pass of the frozen ResNet for each eye would dominate.
stage_b: {steps: 2000, batch: 64, learning_rate: 1e-3, weight_decay: 0, supervision: 0, max_simulated_sequences: 128}
stage_c:
  steps: 2500
  batch: 1
  frames: 6000
  learning_rate: 5e-4
  weight_decay: 0
  regression: 1
  refine_s: 3
  max_simulated_sequences: 256
