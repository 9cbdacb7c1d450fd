# @package _global_
# The baselines' settings, tried on CWRU's fan-end faults under the protocol of bench_scarce, which does not use them.
defaults:
  - sweep
  - scarce_protocol
  - override /waveform: vary
  - _self_

repeats: 1
data:
  end: FE
  sensor: FE
summary:
  title: Tuning the baselines
  metrics: [balanced_accuracy, noisy_balanced_accuracy]
trainer:
  max_steps: 3000
cases:
  wdcnn_as_published: {set: [model=wdcnn, model.positions=3, model.lr=0.001, model.stride=16, model.width=16]}
  wdcnn_averaged: {set: [model=wdcnn, model.lr=0.003, model.stride=16, model.width=16]}
  wdcnn_lr_0.01: {set: [model=wdcnn, model.lr=0.01, model.stride=16, model.width=16]}
  wdcnn_stride_8: {set: [model=wdcnn, model.lr=0.003, model.stride=8, model.width=16]}
  wdcnn_width_32: {set: [model=wdcnn, model.lr=0.003, model.stride=16, model.width=32]}
  wdcnn_kernel_256: {set: [model=wdcnn, model.lr=0.003, model.stride=16, model.width=16, model.kernel=256]}
  resnet1d_small: {set: [model=resnet1d, model.lr=0.003, model.stem=32, model.stride=4, model.reach=1]}
  resnet1d_stem_64: {set: [model=resnet1d, model.lr=0.003, model.stem=64, model.stride=8, model.reach=1]}
  resnet1d_reach_3: {set: [model=resnet1d, model.lr=0.003, model.stem=64, model.stride=8, model.reach=3]}
  resnet1d_lr_0.01: {set: [model=resnet1d, model.lr=0.01, model.stem=64, model.stride=8, model.reach=1]}
  resnet1d_stem_256: {set: [model=resnet1d, model.lr=0.003, model.stem=256, model.stride=16, model.width=32]}
  minirocket_alpha_0.01: {set: [model=minirocket, model.alpha=0.01]}
  minirocket_alpha_0.1: {set: [model=minirocket, model.alpha=0.1]}
  minirocket_alpha_1: {set: [model=minirocket, model.alpha=1]}
  wdcnn_1500_steps: {set: [model=wdcnn, trainer.max_steps=1500]}
  wdcnn_6000_steps: {set: [model=wdcnn, trainer.max_steps=6000]}
  resnet1d_1500_steps: {set: [model=resnet1d, trainer.max_steps=1500]}
  resnet1d_6000_steps: {set: [model=resnet1d, trainer.max_steps=6000]}
