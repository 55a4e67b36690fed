mesh: scraper.obj
unit: mm
shaft_diameter: 0.51
