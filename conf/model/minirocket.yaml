# @package _global_
defaults:
  - override /input: raw
  - override /augment: none

model:
  name: minirocket
  kernels: 10000
  dilations: 32 # at most, for each kernel
  alpha: 0.1 # the ridge's penalty for each training window
