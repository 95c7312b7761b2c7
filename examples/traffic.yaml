# Road speeds at sensors, one frame every five minutes:
#
#   tkgcn train --config examples/traffic.yaml --mesh los_adj.csv --series los_speed.csv --out traffic.safetensors
preset: local
period: 288 # frames in a day
inputs: {harmonics: 2}

local:
  # Sensors differ, and nothing travels fast, so the rule is wide and takes one step per frame.
  width: 48
  hidden: 16
  embedding: 16
  substeps: 1
  diffusion: 0.3
  edge_gain: 15
  # A sample follows the data for 90 minutes, then forecasts up to an hour ahead.
  forced: 18
  first_unroll: 3
  unroll: 12

# A week of data is easily overfitted, hence the short training and the strong decay.
stepper: {warm_up: 12, loss: absolute, steps: 1300, batch: 8, rate: 0.01, weight_decay: 0.4}

intervals: {horizon: 12, twin: true}
