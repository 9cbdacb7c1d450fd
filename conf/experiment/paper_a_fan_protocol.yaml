# @package _global_
# The SDP paper's mine fan, simulated, with the paper's own window counts.
defaults:
  - sweep
  - override /data: fan
  - override /split: random_windows
  - _self_

data:
  train_windows: {normal: 600, fault: 400}
  test_windows: 150
augment: # as in the paper, the generator learns the real faults alone
  ratio: 0.5
  learn_healthy: false
  lessons: null
  variation: null
summary:
  metrics: [accuracy]
budgets:
  paper: [trainer.max_steps=9400]
