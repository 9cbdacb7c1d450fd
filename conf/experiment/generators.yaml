# @package _global_
# The SDP paper, table 4: each generator with each classifier.
defaults: [paper_a_protocol, _self_]

input:
  L: 4
summary:
  title: Generators and classifiers
  two_way: true
cases:
  cnn__none:
    set: [model=cnn, augment=none]
    published: 93.3
  cnn__ddpm:
    set: [model=cnn, augment=ddpm]
    published: 99.45
    paper: &ddpm_paper [augment=ddpm_paper, augment.steps=312500]
  cnn__vae:
    set: [model=cnn, augment=vae]
    published: 94.15
    paper: &vae_paper [augment.steps=312500]
  cnn__gan:
    set: [model=cnn, augment=gan]
    published: 94.85
    paper: &gan_paper [augment.steps=312500]
  cnn__wgan_gp:
    set: [model=cnn, augment=wgan_gp]
    published: 96.85
    paper: &wgan_gp_paper [augment.steps=312500]
  cnn__control: {set: [model=cnn, augment=mean_noise]}
  svm__none: {set: [model=svm, augment=none], published: 81.05}
  svm__ddpm: {set: [model=svm, augment=ddpm], published: 88.25, paper: *ddpm_paper}
  svm__vae: {set: [model=svm, augment=vae], published: 83.55, paper: *vae_paper}
  svm__gan: {set: [model=svm, augment=gan], published: 83.2, paper: *gan_paper}
  svm__wgan_gp: {set: [model=svm, augment=wgan_gp], published: 85.85, paper: *wgan_gp_paper}
  svm__control: {set: [model=svm, augment=mean_noise]}
  random_forest__none: {set: [model=random_forest, augment=none], published: 82.5}
  random_forest__ddpm: {set: [model=random_forest, augment=ddpm], published: 86.4, paper: *ddpm_paper}
  random_forest__vae: {set: [model=random_forest, augment=vae], published: 83.95, paper: *vae_paper}
  random_forest__gan: {set: [model=random_forest, augment=gan], published: 84.15, paper: *gan_paper}
  random_forest__wgan_gp: {set: [model=random_forest, augment=wgan_gp], published: 85.05, paper: *wgan_gp_paper}
  random_forest__control: {set: [model=random_forest, augment=mean_noise]}
  bp__none: {set: [model=bp, augment=none], published: 68.15}
  bp__ddpm: {set: [model=bp, augment=ddpm], published: 73.95, paper: *ddpm_paper}
  bp__vae: {set: [model=bp, augment=vae], published: 70.4, paper: *vae_paper}
  bp__gan: {set: [model=bp, augment=gan], published: 70.85, paper: *gan_paper}
  bp__wgan_gp: {set: [model=bp, augment=wgan_gp], published: 72.45, paper: *wgan_gp_paper}
  bp__control: {set: [model=bp, augment=mean_noise]}
