# @package _global_
# Paper A's mine fan, simulated, with the paper's own window counts.
defaults:
  - sweep
  - override /data: fan
  - override /split: random_windows
  - _self_

data:
  train_windows: {normal: 600, fault: 400}
  test_windows: 150
augment:
  learn_healthy: false
summary:
  metrics: [accuracy]
budgets:
  quick: [trainer.max_steps=200]
  paper: [trainer.max_steps=9400]
