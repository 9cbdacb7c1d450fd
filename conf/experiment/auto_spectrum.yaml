# @package _global_
# The best pipeline without speed or geometry, or for classes that are not fault types.
defaults:
  - override /waveform: vary
  - override /input: spectrum
  - override /augment: none
  - override /model: bp
  - _self_

trainer:
  max_steps: 1500
