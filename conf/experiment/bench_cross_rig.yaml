# @package _global_
# Trains on four rigs and tests on the fifth, for each in turn.
defaults:
  - sweep
  - override /data: rigs
  - _self_

hydra:
  sweeper:
    params:
      split.test: cwru,uestc,mfpt,adi,ims2

report: false
split:
  validation: false # the default has none, as no rig has a real cage fault, and so all train on the same signal
summary:
  title: A rig never seen
  metrics: [balanced_accuracy]
  two_way: true
cases:
  default: {set: [waveform=physics, input=order, input.revolutions=20, augment=none, model=order_net, trainer.max_steps=800]}
  default_without_bearing: {set: [waveform=vary, input=spectrum, augment=none, model=bp]}
  wdcnn: {set: [waveform=vary_clean, model=wdcnn]}
  resnet1d: {set: [waveform=vary_clean, model=resnet1d]}
  minirocket: {set: [waveform=vary_clean, model=minirocket]}
  sdp_ddpm_cnn: {set: [input=sdp, augment=ddpm, model=cnn]}
  gaf_parallel_dcnn: {set: [input=gaf_strip, augment=none, model=parallel_dcnn]}
  packets_deep_forest: {set: [input=wavelet_packet, augment=none, model=deep_forest]}
  wdcnn_adabn: {set: [waveform=vary_clean, model=wdcnn, adapt=adabn]}
  wdcnn_coral: {set: [waveform=vary_clean, model=wdcnn, adapt=coral]}
  wdcnn_dann: {set: [waveform=vary_clean, model=wdcnn, adapt=dann]}
