# @package _global_
# The baselines beside the default pipeline on bench_unseen_bearing's 30 folds, each fold with a seed of its own.
defaults:
  - override /data: cwru_unseen
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      split.fold: range(30)
      case: ${case_names:${cases}}

seed: ${split.fold}
report: false
split:
  validation: false # it would cost each class a bearing, of the four that it has
summary:
  title: Unseen bearings, the baselines
  metrics: [fault_auroc]
cases:
  default: {set: [waveform=physics, input=order, input.revolutions=null, augment=none, model=order_net, trainer.max_steps=800]}
  wdcnn: {set: [waveform=vary_clean, waveform.windows=500, model=wdcnn, model.crop=4096]}
  resnet1d: {set: [waveform=vary_clean, waveform.windows=500, model=resnet1d, model.crop=2048]}
  minirocket: {set: [waveform=vary_clean, waveform.windows=500, model=minirocket]}
