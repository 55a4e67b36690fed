# The default scene with its surgeon out of the usual ranges.
surgeon:
  tremor: {uniform: [1.35, 1.7]}
  drift_um: {uniform: [180, 220]}
  speed_mm_s: {uniform: [1.55, 1.8]}
