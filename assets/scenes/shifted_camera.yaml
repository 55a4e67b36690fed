# The default scene with its microscope and camera out of the usual ranges.
microscope:
  rotation_deg: {uniform: [32, 45]}
  softness_um: {uniform: [78, 95]}
camera:
  green_gain: {uniform: [1.45, 1.7]}
  noise: {uniform: [0.024, 0.035]}
  logo: true
