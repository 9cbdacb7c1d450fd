# @package _global_
# Ten classes from half a second of each fault at 2 hp, tested at the other loads, clean and in noise.
defaults:
  - sweep
  - scarce_protocol
  - _self_

summary:
  title: Scarce faults
  metrics: [balanced_accuracy, noisy_balanced_accuracy]
cases:
  default: {set: [waveform=vary, input=spectrum, augment=none, model=bp, trainer.max_steps=1500]}
  default_without_vary: {set: [input=spectrum, augment=none, model=bp, trainer.max_steps=1500]}
  wdcnn: {set: [waveform=vary, model=wdcnn]}
  resnet1d: {set: [waveform=vary, model=resnet1d]}
  minirocket: {set: [waveform=vary, model=minirocket]}
  paper_a: {set: [input=sdp, augment=ddpm, model=cnn]}
  paper_b: {set: [input=gaf_strip, augment=none, model=parallel_dcnn, trainer.max_steps=600]}
  paper_c: {set: [input=wavelet_packet, augment=none, model=deep_forest]}
