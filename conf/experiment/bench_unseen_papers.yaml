# @package _global_
# The three papers' pipelines on the folds of bench_unseen_ablation.
defaults:
  - sweep
  - override /data: cwru_unseen
  - _self_

hydra:
  sweeper:
    params:
      split.fold: range(5,10)

repeats: 1
report: false
split:
  validation: false # it would cost each class a bearing, of the four that it has
summary:
  title: Unseen bearings, the papers' pipelines
  metrics: [fault_auroc]
cases:
  paper_a: {set: [input=sdp, augment=ddpm, model=cnn], quick: [augment.steps=400]}
  paper_b: {set: [input=gaf_strip, augment=none, model=parallel_dcnn]}
  paper_c: {set: [input=wavelet_packet, augment=none, model=deep_forest]}
