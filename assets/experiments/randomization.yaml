# Which groups of factors must vary in training, for a model to cope with a domain that it has never seen?
recipe: brief
seeds: [0, 1, 2]
variants:
  all: {}
  none:
    scene.randomize: {anatomy: false, lighting: false, camera: false, instruments: false, oct: false, surgeon: false}
  all_but_anatomy: {scene.randomize.anatomy: false}
  all_but_lighting: {scene.randomize.lighting: false}
  all_but_camera: {scene.randomize.camera: false}
  all_but_instruments: {scene.randomize.instruments: false}
  all_but_oct: {scene.randomize.oct: false}
  all_but_surgeon: {scene.randomize.surgeon: false}
test:
  usual: live:tiny
  shifted: live:tiny+shifted
  shifted_anatomy: live:tiny+shifted_anatomy
  shifted_lighting: live:tiny+shifted_lighting
  shifted_camera: live:tiny+shifted_camera
  shifted_instruments: live:tiny+shifted_instruments
  shifted_oct: live:tiny+shifted_oct
  shifted_surgeon: live:tiny+shifted_surgeon
