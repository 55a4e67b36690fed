mesh: laser_probe.obj
unit: mm
shaft_diameter: 0.51
