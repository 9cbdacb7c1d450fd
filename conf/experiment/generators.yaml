# @package _global_
# Paper A, table 4: each generator with each classifier.
defaults: [paper_a_protocol, _self_]

summary:
  title: Generators and classifiers
  two_way: true
# The quick budgets give each generator about the same training time.
cases:
  cnn__none:
    set: [model=cnn, augment=none]
    published: 93.3
  cnn__ddpm:
    set: [model=cnn, augment=ddpm]
    published: 99.45
    quick: &ddpm_quick [augment.steps=600]
    paper: &ddpm_paper [augment=ddpm_paper, augment.steps=312500]
  cnn__vae:
    set: [model=cnn, augment=vae]
    published: 94.15
    quick: &vae_quick [augment.steps=1200]
    paper: &vae_paper [augment.steps=312500]
  cnn__gan:
    set: [model=cnn, augment=gan]
    published: 94.85
    quick: &gan_quick [augment.steps=1000]
    paper: &gan_paper [augment.steps=312500]
  cnn__wgan_gp:
    set: [model=cnn, augment=wgan_gp]
    published: 96.85
    quick: &wgan_gp_quick [augment.steps=800]
    paper: &wgan_gp_paper [augment.steps=312500]
  svm__none: {set: [model=svm, augment=none], published: 81.05}
  svm__ddpm: {set: [model=svm, augment=ddpm], published: 88.25, quick: *ddpm_quick, paper: *ddpm_paper}
  svm__vae: {set: [model=svm, augment=vae], published: 83.55, quick: *vae_quick, paper: *vae_paper}
  svm__gan: {set: [model=svm, augment=gan], published: 83.2, quick: *gan_quick, paper: *gan_paper}
  svm__wgan_gp: {set: [model=svm, augment=wgan_gp], published: 85.85, quick: *wgan_gp_quick, paper: *wgan_gp_paper}
  random_forest__none: {set: [model=random_forest, augment=none], published: 82.5}
  random_forest__ddpm: {set: [model=random_forest, augment=ddpm], published: 86.4, quick: *ddpm_quick, paper: *ddpm_paper}
  random_forest__vae: {set: [model=random_forest, augment=vae], published: 83.95, quick: *vae_quick, paper: *vae_paper}
  random_forest__gan: {set: [model=random_forest, augment=gan], published: 84.15, quick: *gan_quick, paper: *gan_paper}
  random_forest__wgan_gp: {set: [model=random_forest, augment=wgan_gp], published: 85.05, quick: *wgan_gp_quick, paper: *wgan_gp_paper}
  bp__none: {set: [model=bp, augment=none], published: 68.15}
  bp__ddpm: {set: [model=bp, augment=ddpm], published: 73.95, quick: *ddpm_quick, paper: *ddpm_paper}
  bp__vae: {set: [model=bp, augment=vae], published: 70.4, quick: *vae_quick, paper: *vae_paper}
  bp__gan: {set: [model=bp, augment=gan], published: 70.85, quick: *gan_quick, paper: *gan_paper}
  bp__wgan_gp: {set: [model=bp, augment=wgan_gp], published: 72.45, quick: *wgan_gp_quick, paper: *wgan_gp_paper}
