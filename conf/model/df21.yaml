# @package _global_
defaults:
  - override /input: wavelet_packet
  - override /augment: none

model:
  name: df21
  trees: 100 # in the first level; the package adds as many again per level, up to 500
  max_levels: 10
