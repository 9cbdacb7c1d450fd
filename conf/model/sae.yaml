# @package _global_
defaults:
  - override /input: sdp

model:
  name: sae
  lr: 0.001
  batch_size: 64
  widths: [512, 256, 128, 64, 32]
  pretrain_steps: 200 # for each layer
