# The default scene with its OCT out of the usual ranges.
oct:
  signal_db: {uniform: [21, 25]}
  floor_grey: {uniform: [105, 120]}
  tilt: {uniform: [0.16, 0.22]}
  tracking_jitter_um: {uniform: [13, 20]}
