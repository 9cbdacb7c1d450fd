# @package _global_
# The SDP paper, table 6: the networks.
defaults: [paper_a_protocol, _self_]

summary:
  title: Networks
cases:
  cnn: {set: [model=cnn, input.L=4], published: 99.45, paper: &paper [augment=ddpm_paper, augment.steps=312500]}
  cbam_cnn: {set: [model=cbam_cnn, input.L=4], published: 99.41, paper: *paper}
  cnn1d: {set: [model=cnn1d, augment=ddpm_wave], published: 97.73} # the raw signal needs the waveform DDPM
  dbn: {set: [model=dbn, input.L=4], published: 95.15, paper: *paper}
  sae: {set: [model=sae, input.L=4], published: 97.1, paper: *paper}
