extends: tiny
randomize: {camera: false}
eye:
  erm_stage: {choice: [1, 2], weights: [1, 3]}
  pigmentation: &wide {uniform: [0.1, 0.9]}
light.scatter: {normal: [0.3, 0.1]}
microscope.size: [64, 48]
procedure: {duration_s: {log_uniform: [5, 9]}, phases: [membrane_peeling], trajectory: ""}
