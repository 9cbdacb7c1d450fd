# @package _global_
# What real faults, simulated faults and the DDPM each add, on five folds that played no part in the design.
defaults:
  - bench_unseen_bearing
  - _self_

hydra:
  sweeper:
    params:
      split.fold: range(5,10)

repeats: 1
split:
  validation: false # or the cases without simulation would train on fewer bearings than the others
summary:
  title: Unseen bearings, by source of faults
cases:
  real: {set: [waveform=none]}
  simulated: {set: [data.fault_seconds=0]}
  real_with_ddpm: {set: [waveform=none, augment=ddpm]}
  simulated_with_ddpm: {set: [data.fault_seconds=0, augment=ddpm]}
  real_and_simulated_with_ddpm: {set: [augment=ddpm]}
