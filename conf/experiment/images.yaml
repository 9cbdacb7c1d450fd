# @package _global_
# The SDP paper, table 5: the images.
defaults: [paper_a_protocol, _self_]

summary:
  title: Images
cases:
  sdp: {set: [input=sdp, input.L=4], published: 99.45, paper: &paper [augment=ddpm_paper]}
  grayscale: {set: [input=grayscale], published: 96.63, paper: *paper}
  stft: {set: [input=stft], published: 97.75, paper: *paper}
  wavelet: {set: [input=wavelet], published: 98.63, paper: *paper}
