# @package _global_
# Do generated faults stand in for real ones, and does a flood of them do harm? CWRU, split in time.
defaults:
  - sweep
  - override /data: cwru
  - override /split: time
  - _self_

summary:
  title: Real or generated faults
  metrics: [balanced_accuracy]
  two_way: true
cases:
  real__sdp: {set: [input=sdp, augment=none]}
  real__gaf: {set: [input=gaf, augment=none]}
  real__stft: {set: [input=stft, augment=none]}
  real__raw: {set: [input=raw, augment=none]}
  waves_alone__sdp: {set: [input=sdp, augment=ddpm_wave, augment.keep_real=false]}
  waves_alone__gaf: {set: [input=gaf, augment=ddpm_wave, augment.keep_real=false]}
  waves_alone__stft: {set: [input=stft, augment=ddpm_wave, augment.keep_real=false]}
  waves_alone__raw: {set: [input=raw, augment=ddpm_wave, augment.keep_real=false]}
  real_and_5_waves__sdp: {set: [input=sdp, augment=ddpm_wave, augment.ratio=5]}
  real_and_5_waves__gaf: {set: [input=gaf, augment=ddpm_wave, augment.ratio=5]}
  real_and_5_waves__stft: {set: [input=stft, augment=ddpm_wave, augment.ratio=5]}
  real_and_5_waves__raw: {set: [input=raw, augment=ddpm_wave, augment.ratio=5]}
  real_and_1_image__sdp: {set: [input=sdp, augment=ddpm, augment.ratio=1]}
  real_and_1_image__gaf: {set: [input=gaf, augment=ddpm, augment.ratio=1]}
  real_and_1_image__stft: {set: [input=stft, augment=ddpm, augment.ratio=1]}
  real_and_1_control__sdp: {set: [input=sdp, augment=mean_noise, augment.ratio=1]}
  real_and_1_control__gaf: {set: [input=gaf, augment=mean_noise, augment.ratio=1]}
  real_and_1_control__stft: {set: [input=stft, augment=mean_noise, augment.ratio=1]}
