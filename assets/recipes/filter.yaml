# For `instruct --filter`: a ResNet-50 that judges each frame alone. Its data has the phases `surgical` and `other`.
data: {validation_share: 0.1, window: 64}
input: {image_px: 224, fps: 1}
model: {image_weights: timm/resnet50.a1_in1k, temporal_layers: 0, refinements: 0}
stage_a: {steps: 300, batch: 32, learning_rate: 3e-4, text: 0, supervision: 0, phase_supervision: 1, keystep_frames: 4}
stage_b: {steps: 0}
stage_c: {steps: 200, regression: 0, online: false}
