# Does simulation help on your own videos? Name them with --data. All three variants are scored on the same held-out
# videos, whose phases must be mapped onto Vitreo's for the simulated ones to apply.
recipe: brief
seeds: [0, 1, 2]
variants:
  real_only: {data: $data}
  simulated_only: {data: live:tiny}
  mixed: {data: [$data, live:tiny], data.weights: [1, 1]}
test:
  real: $data
