# What each part of the method adds, at equal size, eyes and steps.
recipe: brief
seeds: [0, 1, 2]
variants:
  ours: {}
  zero_shot: {method: zero_shot}
  supervised_video_only:
    stage_a: {text: 0, phase_supervision: 1}
    stage_b: {steps: 0, supervision: 0}
    stage_c.oct_dropout: 1
  without_stage_a: {stage_a: {steps: 0, supervision: 0}}
  without_stage_b: {stage_b: {steps: 0, supervision: 0}}
  without_temporal_model: {model: {temporal_layers: 0, refinements: 0}}
  without_second_head: {stage_c.regression: 0}
  noisy_labels_refined: {data.label_jitter_s: 4, stage_c.refine_s: 4}
  noisy_labels_unrefined: {data.label_jitter_s: 4}
  paper_losses:
    stage_a: {supervision: 0, jaw_emphasis: 1, views: true, order: 0.1}
    stage_b.supervision: 0
test:
  usual: live:tiny
  shifted: live:tiny+shifted
