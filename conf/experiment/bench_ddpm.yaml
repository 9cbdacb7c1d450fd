# @package _global_
# The DDPM against the cheap remedies, with the CNN, on bench_scarce's data.
defaults:
  - sweep
  - scarce_protocol
  - _self_

data:
  stress_snr_db: null
augment:
  ratio: balance
trainer:
  max_steps: 300
summary:
  title: The DDPM and the cheap remedies
  metrics: [balanced_accuracy]
cases:
  stft_none: {set: [input=stft, augment=none]}
  stft_oversample: {set: [input=stft, augment=oversample]}
  stft_class_weights: {set: [input=stft, augment=class_weights]}
  stft_smote: {set: [input=stft, augment=smote]}
  stft_jitter: {set: [input=stft, augment=none, waveform=jitter]}
  stft_ddpm_taught:
    set:
      - input=stft
      - augment.lessons={name:vary,noisy_share:0,windows:500}
      - augment.steps=1000
      - augment.ratio=3
      - augment.keep_real=false
  stft_lessons_alone: {set: [input=stft, augment=none, waveform=vary, waveform.noisy_share=0, waveform.windows=500]}
  sdp_none: {set: [input=sdp, augment=none]}
  sdp_oversample: {set: [input=sdp, augment=oversample]}
  sdp_class_weights: {set: [input=sdp, augment=class_weights]}
  sdp_smote: {set: [input=sdp, augment=smote]}
  sdp_jitter: {set: [input=sdp, augment=none, waveform=jitter]}
  sdp_ddpm_taught:
    set:
      - input=sdp
      - augment.lessons={name:jitter,noisy_share:0,windows:500}
      - augment.steps=1000
      - augment.ratio=3
