# The default scene with its instruments out of the usual ranges.
instruments:
  reflectance: {uniform: [0.15, 0.3]}
  roughness: {uniform: [0.6, 0.8]}
  trocar_angle_deg: {uniform: [88, 98]}
  jaw_opening_mm: {uniform: [1.11, 1.25]}
