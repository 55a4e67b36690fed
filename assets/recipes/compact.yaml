# Detailed encoders, sized for about 45 minutes on two cores. On a GPU, raise the sequences, steps and width.
optimiser: muon
checkpoint_every_s: 60
data: {scene: sparse, store: true, train_sequences: 600, validation_sequences: 30, window: 600, memory_gb: 0}
input: {image_px: 336, scan_px: [256, 256], fps: 1}
model: {encoders: detailed, glimpse_px: 64, dropout: 0.2}
validation: {checks: 1}
stage_a: {steps: 3600, clip_frames: 1, jaw_emphasis: 3, phase_supervision: 1, text: 0.5, distorted_share: 0.25}
stage_b: {steps: 2200, hard_negatives: 1, near_emphasis: 4, open_emphasis: 2, stretched_share: 0.7}
stage_c: {steps: 600, batch: 16, oct_dropout: 0.4}
