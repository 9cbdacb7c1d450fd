# @package _global_
# The three papers' pipelines beside the default one, on three folds that played no part in its design.
defaults:
  - sweep
  - override /data: cwru_unseen
  - _self_

hydra:
  sweeper:
    params:
      split.fold: range(5,8)

repeats: 1
report: false
split:
  validation: false # it would cost each class a bearing, of the four that it has
summary:
  title: Unseen bearings, the papers' pipelines
  metrics: [fault_auroc]
cases:
  default: {set: [waveform=physics, input=order, input.revolutions=null, augment=none, model=order_net]}
  paper_a: {set: [input=sdp, augment=ddpm, model=cnn]}
  paper_b: {set: [input=gaf_strip, augment=none, model=parallel_dcnn]}
  paper_c: {set: [input=wavelet_packet, augment=none, model=deep_forest]}
