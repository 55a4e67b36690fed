# The default scene with its anatomy out of the usual ranges.
eye:
  pigmentation: {uniform: [0.97, 1]}
  tortuosity: {uniform: [1.7, 2.2]}
  vessel_scale: {uniform: [1.3, 1.45]}
  membrane_um: {uniform: [36, 45]}
