mesh: a.obj
unit: mm
tip: [0, 0, 0]
shaft: [0, 0, 1]
shaft_diameter: 0.5
jaws: {hinge: [0, 0, 2], opening: [1, 0, 0], a: a, b: b}
