# @package _global_
defaults:
  - override /input: raw
  - override /augment: none

model:
  name: resnet1d
  lr: 0.01
  batch_size: 32
  width: 16 # of the first stage
  blocks: 1 # in each of the four stages
  stem: 64 # the first convolution's kernel
  stride: 8 # and its stride
  reach: 1 # the other kernels have 2 x reach + 1 samples
  crop: null # samples that a training step sees of each window. null: all
