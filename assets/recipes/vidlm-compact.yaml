# SurgVidLM on Stage A's small encoder and SmolLM2, sized for under 45 minutes on two cores.
optimiser: muon
checkpoint_every_s: 60
data: {store: true, train_sequences: 600, test_sequences: 40, window: 600}
stage_a: {steps: 3000, phase_supervision: 1}
stage_b: {steps: 200}
stage_c: {steps: 200, online: false}
vidlm:
  language_model: HuggingFaceTB/SmolLM2-135M-Instruct
  summaries: 24
  frames_per_token: 4
  whole_video.steps: 60
  clip.steps: 400
