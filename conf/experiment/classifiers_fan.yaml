# @package _global_
# The SDP paper, table 12: the networks, on the simulated fan.
defaults: [paper_a_fan_protocol, _self_]

summary:
  title: Networks on the simulated fan
cases:
  cnn: {set: [model=cnn], published: 98.13, paper: &paper [augment=ddpm_paper, augment.steps=125000]}
  cbam_cnn: {set: [model=cbam_cnn], published: 97.93, paper: *paper}
  cnn1d: {set: [model=cnn1d, augment=ddpm_wave], published: 94.7} # the raw signal needs the waveform DDPM
  dbn: {set: [model=dbn], published: 92.03, paper: *paper}
  sae: {set: [model=sae], published: 94.17, paper: *paper}
