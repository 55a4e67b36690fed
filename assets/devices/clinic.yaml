# A table-top device that averages many scans of a steady eye.
oct:
  width_mm: {uniform: [6, 10]}
  depth_mm: {uniform: [1.5, 2.2]}
  axial_resolution_um: {uniform: [5, 8]}
  spot_um: {uniform: [12, 20]}
  averaging: {log_uniform: [8, 80]}
  signal_db: {uniform: [24, 31]}
  range_db: {uniform: [32, 42]}
  floor_grey: {uniform: [8, 60]}
  layer_contrast: {uniform: [0.8, 1.1]}
  rolloff_db_per_mm: {uniform: [1.5, 4]}
  retina_position: {uniform: [0.3, 0.62]}
  tilt: {normal: [0, 0.08]}
  flattening: {uniform: [0, 1]}
  motion_um: {uniform: [0, 2]}
  signal_loss: 0
