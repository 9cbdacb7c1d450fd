# @package _global_
# The adaptations' weights, tried on CWRU's fan-end faults at other loads, which bench_cross_rig does not use.
defaults:
  - sweep
  - scarce_protocol
  - override /waveform: vary_clean
  - override /model: wdcnn
  - _self_

repeats: 1
data:
  end: FE
  sensor: FE
  stress_snr_db: null
adapt:
  share: 0.3
summary:
  title: Tuning the adaptations
  metrics: [balanced_accuracy]
cases:
  none: {set: []}
  adabn: {set: [adapt=adabn]}
  coral_1: {set: [adapt=coral, adapt.weight=1]}
  coral_10: {set: [adapt=coral, adapt.weight=10]}
  dann_0.1: {set: [adapt=dann, adapt.weight=0.1]}
  dann_1: {set: [adapt=dann, adapt.weight=1]}
