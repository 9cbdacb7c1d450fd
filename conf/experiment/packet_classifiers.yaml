# @package _global_
# The deep-forest paper's comparison, on the simulator, which has the cage class. Its scores are mean recalls.
defaults:
  - sweep
  - override /split: random_windows
  - override /model: deep_forest
  - _self_

hydra:
  sweeper:
    params:
      split: random_windows,auto # the paper's way, and bearings that training never saw
data:
  window: 2000
  fault_seconds: null
  train_windows: {normal: 160, fault: 100} # 560 in all, and 140 for the test
  test_windows: {normal: 40, fault: 25}
split:
  validation: false
summary:
  title: Classifiers on wavelet-packet energies
  metrics: [balanced_accuracy]
budgets:
  quick: [trainer.max_steps=400]
  paper: [trainer.max_steps=5000]
cases:
  deep_forest: {set: [], published: 98.5}
  no_scanning: {set: ["model.grains=[]"]}
  svm: {set: [model=svm, input=wavelet_packet, augment=none], published: 88}
  random_forest: {set: [model=random_forest, input=wavelet_packet, augment=none, model.trees=500], published: 85.5}
  bp: {set: [model=bp, input=wavelet_packet, augment=none], published: 79.5}
