# @package _global_
# The DDPMs against the cheap remedies, with the CNN, on bench_scarce's data.
defaults:
  - sweep
  - scarce_protocol
  - _self_

hydra:
  sweeper:
    params:
      input: sdp,stft

data:
  stress_snr_db: null
summary:
  title: The DDPMs and the cheap remedies
  metrics: [balanced_accuracy]
  two_way: true
cases:
  none: {set: [augment=none]}
  oversample: {set: [augment=oversample, augment.ratio=balance]}
  smote: {set: [augment=smote, augment.ratio=balance]}
  jitter: {set: [augment=none, waveform=jitter, waveform.windows=2000]}
  vary: {set: [augment=none, waveform=vary_clean, waveform.windows=2000]}
  transpose: {set: [augment=none, waveform=transpose]}
  ddpm: {set: [augment=ddpm]}
  ddpm_wave: {set: [augment=ddpm_wave]}
  ddpm_wave_and_vary: {set: [augment=ddpm_wave, waveform=vary_clean, waveform.windows=2000]}
