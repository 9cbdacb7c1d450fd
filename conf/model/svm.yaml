# @package _global_
defaults:
  - override /input: sdp

model:
  name: svm
  C: 10
  gamma: null # null: 1 / features
