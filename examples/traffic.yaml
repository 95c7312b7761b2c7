# Road speeds at sensors, one frame every five minutes:
#
#   tkgcn train --config examples/traffic.yaml --mesh los_adj.csv --series los_speed.csv --out traffic.safetensors
preset: local
period: 288 # frames in a day
inputs: {harmonics: 2}

# Sensors differ, and nothing travels fast, so the rule is wide and takes one step per frame.
local: {width: 48, hidden: 16, embedding: 16, substeps: 1, diffusion: 0.3, edge_gain: 15}

# An hour of history, then an hour ahead, scored in absolute error.
local.forced: 12
local.first_unroll: 3
local.unroll: 12
stepper: {warm_up: 12, loss: absolute, steps: 800, batch: 8, rate: 0.01, weight_decay: 0.5}
