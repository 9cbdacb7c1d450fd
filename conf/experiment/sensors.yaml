# @package _global_
# The GAF paper, figure 7: which sensor. Like the paper's figures, it is scored on a random share of the training loads.
defaults:
  - paper_b_protocol
  - override /split: random_windows
  - _self_

data:
  fs: 12000 # not every copy of the 48 kHz files has both sensors
  loads: [1, 2, 3]
  healthy_loads: [2]
split:
  test: null
summary:
  title: Sensors
cases:
  drive_end: {set: [data.sensor=DE], published: 100}
  fan_end: {set: [data.sensor=FE], published: 100}
  product: {set: [data.sensor=product]} # did not converge in the paper
