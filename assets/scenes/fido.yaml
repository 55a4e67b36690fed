# The image sizes and row spacing of the FIDO challenge, so that `export --format fido` resamples nothing.
extends: full
# Like its videos, these have an instrument near the retina throughout.
procedure:
  kind: {choice: [erm_peel, subretinal_injection]}
  phases: membrane_peeling
oct.depth_mm: 4
output.image_format: png
