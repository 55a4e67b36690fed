# The default scene with its lighting out of the usual ranges.
light:
  warmth: {uniform: [0.8, 1.3]}
  scatter: {uniform: [0.44, 0.55]}
  glare: {uniform: [1.6, 2.4]}
  wander_mm: {uniform: [1.45, 1.8]}
