# @package _global_
defaults:
  - override /input: gaf

model:
  name: parallel_dcnn
  depth: 2 # convolutions per branch
  max_depth: null # depth grows to this, by one at a time, while training does not converge
  width: 32 # filters of the first; each later one doubles them
  stride: [7, 1] # of the first, down and across: a field's rows repeat one another
  pool: 4
  lr: 0.003 # the paper's 0.001 and 256 suit its 100 epochs; these suit short budgets
  batch_size: 32
