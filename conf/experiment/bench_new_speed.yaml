# @package _global_
# Faults are trained on at one speed and tested at the others, on two rigs and with three inputs.
defaults: [sweep, _self_]

hydra:
  sweeper:
    params:
      data: uestc_new_speed,adi_new_speed
      input: sdp,stft,raw

split:
  validation: false # it would cost the healthy class one of its speeds
speed_range: {uestc_new_speed: 0.4, adi_new_speed: 0.5} # to the other speeds, as far as jitter reaches
summary:
  title: Faults at a new speed
  metrics: [balanced_accuracy]
  two_way: true
cases:
  none: {set: [augment=none]}
  oversample: {set: [augment=oversample, augment.ratio=balance]}
  smote: {set: [augment=smote, augment.ratio=balance]}
  jitter: {set: [augment=none, waveform=jitter, waveform.windows=2000, &widened "waveform.speed=${oc.select:speed_range.${data.name},0.5}"]}
  vary: {set: [augment=none, waveform=vary_clean, waveform.windows=2000, *widened]}
  transpose: {set: [augment=none, waveform=transpose]}
  ddpm_wave: {set: [augment=ddpm_wave]}
