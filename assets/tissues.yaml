# How each tissue looks to OCT at about 850 nm. Backscatter is relative to the RPE; attenuation is for one way.
# The layers are in the order of shaders/shared/retina.h, and their names are mask classes.
layers:
  layer_nerve_fibre: {backscatter_db: -7, attenuation_per_mm: 3.0}
  layer_ganglion: {backscatter_db: -14.5, attenuation_per_mm: 0.8}
  layer_inner_plexiform: {backscatter_db: -12.5, attenuation_per_mm: 1.2}
  layer_inner_nuclear: {backscatter_db: -17, attenuation_per_mm: 0.6}
  layer_outer_plexiform: {backscatter_db: -13, attenuation_per_mm: 1.2}
  layer_outer_nuclear: {backscatter_db: -19, attenuation_per_mm: 0.4}
  layer_inner_segments: {backscatter_db: -17, attenuation_per_mm: 0.6}
  layer_ellipsoid: {backscatter_db: -1, attenuation_per_mm: 4.0}
  layer_outer_segments: {backscatter_db: -8, attenuation_per_mm: 1.0}
  subretinal_fluid: {backscatter_db: -60, attenuation_per_mm: 0}
  layer_rpe: {backscatter_db: 2, attenuation_per_mm: 12}
  layer_choroid: {backscatter_db: -5.5, attenuation_per_mm: 3.4}
  layer_sclera: {backscatter_db: -8, attenuation_per_mm: 4.2}
membrane: {backscatter_db: -3}
inner_surface: {backscatter_db: -9} # the mirror-like reflection of the ILM
limiting_membrane: {backscatter_db: -11} # the external one
hyaloid: {backscatter_db: -20}
vitreous: {backscatter_db: -36}
blood: {backscatter_db: -7, attenuation_per_mm: 8}
metal: {backscatter_db: 7}
