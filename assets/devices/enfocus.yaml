# An EnFocus-like intraoperative device: finer in depth than `rescan`, over 3.4 mm of optical path.
oct:
  width_mm: {uniform: [4, 6]}
  depth_mm: 2.545
  axial_resolution_um: {uniform: [2.4, 4]}
  spot_um: {uniform: [12, 20]}
  layer_contrast: {uniform: [0.7, 1]}
