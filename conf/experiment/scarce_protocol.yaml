# @package _global_
# The data and split of bench_scarce.
defaults:
  - override /data: cwru
  - override /split: condition
  - _self_

data:
  classes: 10
  healthy_loads: [0, 2]
  fault_seconds: 0.5
  stress_snr_db: -4
split:
  test: [0, 1, 3]
