mesh: light_pipe.obj
unit: mm
shaft_diameter: 0.51
