# A held-out domain: in every group, some factors lie at least a quarter of their usual range outside it.
# Score on it; never choose a model by it.
extends: [shifted_anatomy, shifted_lighting, shifted_camera, shifted_instruments, shifted_oct, shifted_surgeon]
