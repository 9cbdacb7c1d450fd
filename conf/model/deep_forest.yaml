# @package _global_
defaults:
  - override /input: wavelet_packet
  - override /augment: none

model:
  name: deep_forest
  grains: [0.25, 0.375, 0.5] # scanning windows as fractions of the features: 2, 3, 4 of 8. []: no scanning
  scan_trees: 30
  trees: 500 # per forest; a level has four
  folds: 3
  max_levels: 10
  patience: 3 # levels without improvement before growth stops: one turn of the grains
  rows: 120 # examples that one tree sees, for each class
