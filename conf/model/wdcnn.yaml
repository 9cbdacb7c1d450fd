# @package _global_
defaults:
  - override /input: raw
  - override /augment: none

model:
  name: wdcnn
  lr: 0.003
  batch_size: 64
  width: 16 # filters of the first convolution
  kernel: 64 # this and the stride are the first one's too
  stride: 16
  positions: 1 # stretches of the window that the dense layer reads apart
  crop: null # samples that a training step sees of each window. null: all
