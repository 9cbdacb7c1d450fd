# @package _global_
# The default pipeline on bearings that it has never seen: 30 folds for each seed.
defaults:
  - sweep
  - auto_physics
  - override /data: cwru_unseen
  - _self_

hydra:
  sweeper:
    params:
      split.fold: range(30)

report: false
input:
  revolutions: null # the protocol's windows of 1 s
summary:
  title: Unseen bearings
  metrics: [fault_auroc]
cases:
  real_and_simulated: {set: []}
