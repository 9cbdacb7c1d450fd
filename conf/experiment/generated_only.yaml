# @package _global_
# Does a CNN trained on generated faults alone match one trained on the real ones?
defaults:
  - sweep
  - override /data: cwru
  - _self_

augment:
  ratio: balance
summary:
  title: Real or generated faults
  metrics: [balanced_accuracy]
cases:
  sdp_real: {set: [input=sdp, augment=oversample]}
  sdp_generated: {set: [input=sdp, augment.keep_real=false, augment.ratio=2]}
  stft_real: {set: [input=stft, augment=oversample]}
  stft_generated: {set: [input=stft, augment.keep_real=false, augment.ratio=2]}
