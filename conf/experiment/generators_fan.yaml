# @package _global_
# The SDP paper, table 11: each generator with each classifier, on the simulated fan.
defaults: [paper_a_fan_protocol, _self_]

summary:
  title: Generators and classifiers on the simulated fan
  two_way: true
cases:
  cnn__none:
    set: [model=cnn, augment=none]
    published: 92.23
  cnn__ddpm:
    set: [model=cnn, augment=ddpm]
    published: 98.13
    paper: &ddpm_paper [augment=ddpm_paper, augment.steps=125000]
  cnn__vae:
    set: [model=cnn, augment=vae]
    published: 92.83
    paper: &vae_paper [augment.steps=125000]
  cnn__gan:
    set: [model=cnn, augment=gan]
    published: 94.17
    paper: &gan_paper [augment.steps=125000]
  cnn__wgan_gp:
    set: [model=cnn, augment=wgan_gp]
    published: 96.07
    paper: &wgan_gp_paper [augment.steps=125000]
  cnn__control: {set: [model=cnn, augment=mean_noise]}
  svm__none: {set: [model=svm, augment=none], published: 78.57}
  svm__ddpm: {set: [model=svm, augment=ddpm], published: 85.73, paper: *ddpm_paper}
  svm__vae: {set: [model=svm, augment=vae], published: 80.13, paper: *vae_paper}
  svm__gan: {set: [model=svm, augment=gan], published: 81.83, paper: *gan_paper}
  svm__wgan_gp: {set: [model=svm, augment=wgan_gp], published: 83.43, paper: *wgan_gp_paper}
  svm__control: {set: [model=svm, augment=mean_noise]}
  random_forest__none: {set: [model=random_forest, augment=none], published: 77.17}
  random_forest__ddpm: {set: [model=random_forest, augment=ddpm], published: 84.33, paper: *ddpm_paper}
  random_forest__vae: {set: [model=random_forest, augment=vae], published: 79.63, paper: *vae_paper}
  random_forest__gan: {set: [model=random_forest, augment=gan], published: 82.17, paper: *gan_paper}
  random_forest__wgan_gp: {set: [model=random_forest, augment=wgan_gp], published: 82.97, paper: *wgan_gp_paper}
  random_forest__control: {set: [model=random_forest, augment=mean_noise]}
  bp__none: {set: [model=bp, augment=none], published: 54.13}
  bp__ddpm: {set: [model=bp, augment=ddpm], published: 63.6, paper: *ddpm_paper}
  bp__vae: {set: [model=bp, augment=vae], published: 57.67, paper: *vae_paper}
  bp__gan: {set: [model=bp, augment=gan], published: 58.67, paper: *gan_paper}
  bp__wgan_gp: {set: [model=bp, augment=wgan_gp], published: 61.47, paper: *wgan_gp_paper}
  bp__control: {set: [model=bp, augment=mean_noise]}
