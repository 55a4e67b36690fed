# What the shipped experiments train: the demo's model, in fewer steps.
optimiser: muon
data: {train_sequences: 100, test_sequences: 12}
stage_a: {steps: 1000}
stage_b: {steps: 300}
stage_c: {steps: 200, online: false}
