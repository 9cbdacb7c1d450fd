# @package _global_
defaults:
  - override /input: sdp

model:
  name: cnn
  lr: 0.001
  batch_size: 64
  dropout: 0.25
