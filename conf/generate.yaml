defaults:
  - common
  - _self_
  - trainer: default

hydra:
  job:
    name: generate

run: null # a finished run's folder
count: 100 # for each class
seed: null # null: the run's own
