# @package _global_
# Paper A, table 6: the networks.
defaults: [paper_a_protocol, _self_]

summary:
  title: Networks
cases:
  cnn: {set: [model=cnn], published: 99.45, quick: &quick [augment.steps=600], paper: &paper [augment=ddpm_paper, augment.steps=312500]}
  cbam_cnn: {set: [model=cbam_cnn], published: 99.41, quick: *quick, paper: *paper}
  cnn1d: {set: [model=cnn1d], published: 97.73} # on the raw signal, so without the DDPM
  dbn: {set: [model=dbn], published: 95.15, quick: *quick, paper: *paper}
  sae: {set: [model=sae], published: 97.1, quick: *quick, paper: *paper}
