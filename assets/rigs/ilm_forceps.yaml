mesh: ilm_forceps.obj
unit: mm
shaft_diameter: 0.51
jaws: {a: jaw_a, b: jaw_b, hinge: [0, 0, 2.6]}
