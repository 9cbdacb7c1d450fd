# A command that names no waveform, input, augment, model or experiment gets the best pipeline for its data.
defaults:
  - common
  - _self_
  - data: simulated
  - split: auto
  - waveform: none
  - input: sdp
  - augment: ddpm
  - model: cnn
  - trainer: default
  - logger: csv
  - experiment: null
  - budget: quick

hydra:
  job:
    name: train

# Set by presets.
case: null
cases: {}
budgets: {}
repeats: 3
