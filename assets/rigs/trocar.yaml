mesh: trocar.obj
unit: mm
shaft_diameter: 0.51
