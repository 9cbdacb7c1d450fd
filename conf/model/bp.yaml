# @package _global_
defaults:
  - override /input: sdp

model:
  name: bp
  lr: 0.001
  batch_size: 64
  widths: [256, 128]
  dropout: 0.0
