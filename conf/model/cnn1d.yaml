# @package _global_
defaults:
  - override /input: raw
  - override /augment: none

model:
  name: cnn1d
  lr: 0.001
  batch_size: 64
  dropout: 0.25
  kernel: 32
