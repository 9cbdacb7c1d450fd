# @package _global_
# The GAF paper, figure 11: convolutions per branch.
defaults: [paper_b_protocol, _self_]

scores:
  resampled: {_target_: fd.papers.resampled.scores}
summary:
  title: Convolutions per branch
  metrics: [resampled_min, resampled_median, resampled_max]
cases:
  one: {set: [model.depth=1], published: 85.9}
  two: {set: [model.depth=2], published: 96.83}
  three: {set: [model.depth=3]} # about the same as two in the paper
