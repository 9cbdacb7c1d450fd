defaults:
  - common
  - _self_
  - data: simulated
  - split: auto
  - waveform: none
  - input: sdp
  - trainer: default

hydra:
  job:
    name: evaluate

task: score # or sdp_search, figures, export
run: null # a finished run's folder, for score and export
