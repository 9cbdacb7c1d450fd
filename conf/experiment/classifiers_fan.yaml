# @package _global_
# Paper A, table 12: the networks, on the simulated fan.
defaults: [paper_a_fan_protocol, _self_]

summary:
  title: Networks on the simulated fan
cases:
  cnn: {set: [model=cnn], published: 98.13, quick: &quick [augment.steps=600], paper: &paper [augment=ddpm_paper, augment.steps=125000]}
  cbam_cnn: {set: [model=cbam_cnn], published: 97.93, quick: *quick, paper: *paper}
  cnn1d: {set: [model=cnn1d], published: 94.7} # on the raw signal, so without the DDPM
  dbn: {set: [model=dbn], published: 92.03, quick: *quick, paper: *paper}
  sae: {set: [model=sae], published: 94.17, quick: *quick, paper: *paper}
