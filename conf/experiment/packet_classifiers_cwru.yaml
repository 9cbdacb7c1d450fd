# @package _global_
# The deep-forest paper's comparison on CWRU, which has no cage fault.
defaults:
  - packet_classifiers
  - override /data: cwru
  - _self_

data: # the healthy files have room for only 90 windows that do not overlap
  train_windows: {normal: 72, fault: 80}
  test_windows: {normal: 18, fault: 20}
