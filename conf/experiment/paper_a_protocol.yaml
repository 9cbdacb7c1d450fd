# @package _global_
# Paper A's test bench, with CWRU in place of its private recordings. The quick budget has a fifth of its windows.
defaults:
  - sweep
  - override /data: cwru
  - override /split: random_windows
  - _self_

data:
  fault_seconds: null
  test_windows: 200
augment:
  learn_healthy: false
summary:
  metrics: [accuracy]
budgets:
  quick: ["data.train_windows={normal:300,fault:200}", trainer.max_steps=200]
  paper: ["data.train_windows={normal:1500,fault:1000}", trainer.max_steps=47000]
