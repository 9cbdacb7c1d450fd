defaults:
  - common
  - _self_
  - trainer: default

hydra:
  job:
    name: generate

run: null # a finished run's folder
trust: [] # the packages whose code that run may use, beside fd and its plug-ins
count: 100 # for each class
rpm: null # for a generator of signal: a speed or a list of them. null: every condition in the data
seconds: null # the same: a clip's length. null: 1, or a window if that is longer
seed: null # null: the run's own
