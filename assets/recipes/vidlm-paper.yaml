# SurgVidLM as its authors released it. It wants a GPU; docs/questions.md says where it differs from that release
# and from the paper's text. Stage A, which finds clips, is that of the first paper.
extends: paper
data: {add_scene: false, train_sequences: 28} # the language model goes through every question in each epoch
input.fps: 1
vidlm:
  language_model: Qwen/Qwen2-VL-7B-Instruct
  system: You are a helpful assistant.
  frames: 128
  frame_px: 128
  tokens_at_once: 8192
  recompute: true
  answer_tokens: 1024
  finder: {epochs: 3}
  whole_video: {epochs: 1, batch: 4, learning_rate: 1e-4, weight_decay: 0}
  clip: {epochs: 1, batch: 4, learning_rate: 1e-4, weight_decay: 0} # about 16 questions
