# SurgVidLM's ablation, and the same model trained without video. The variants share their data and Stage A.
recipe: vidlm-compact
variants:
  both: {}
  stage_focus: {vidlm.fusion: false}
  neither: {vidlm: {stage_focus: false, fusion: false}}
  without_video: {vidlm.video: false}
test:
  usual: live:tiny
