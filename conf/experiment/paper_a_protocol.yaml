# @package _global_
# The SDP paper's test bench, with CWRU in place of its private recordings.
# The presets on it give the SDP a lag of 4, as the paper's 3 was chosen for its own rig.
defaults:
  - sweep
  - override /data: cwru
  - override /split: random_windows
  - _self_

data:
  fault_seconds: null
  train_windows: {normal: 1500, fault: 1000}
  test_windows: 200
augment: # as in the paper, the generator learns the real faults alone
  ratio: 0.5
  learn_healthy: false
  lessons: null
  variation: null
summary:
  metrics: [accuracy]
budgets:
  quick: [trainer.max_steps=3000]
  paper: [trainer.max_steps=47000]
