# @package _global_
defaults:
  - override /input: sdp

model:
  name: random_forest
  trees: 300
  extra_trees: false # extremely randomised trees
