mesh: dye_cannula.obj
unit: mm
shaft_diameter: 0.51
