recipe: brief
seeds: [0, 1]
data: live:tiny
set: {stage_a.steps: 2, scene: {procedure.duration_s: 4}}
variants: {plain: {}, blind: {method: zero_shot}}
grid: {model.refinements: [0, 1]}
test: {far: {data: live:tiny+shifted, scene.procedure.duration_s: 3}}
