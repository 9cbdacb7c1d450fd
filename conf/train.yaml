# The four stages are filled in as the config is composed; `--cfg job` shows the result. If nothing names a
# stage or an experiment, they are the best pipeline for the data.
defaults:
  - common
  - _self_
  - data: simulated
  - split: auto
  - waveform: null
  - input: null
  - augment: null
  - model: null
  - adapt: none
  - optimizer: default
  - lr_scheduler: default
  - callbacks: none
  - trainer: default
  - logger: csv
  - experiment: null
  - budget: quick

hydra:
  job:
    name: train

init_from: null # a run whose network is trained further
trust: [] # the packages whose code that run may use, beside fd and its plug-ins
scores: {} # more test scores, as NAME: {_target_: FUNCTION}

# Set by presets.
case: null
cases: {}
budgets: {}
repeats: 3
