# @package _global_
# The SDP paper, table 2: real and generated images in each fault class, with as many healthy ones as their sum.
# In the generated_only rows the generator has seen real faults and the classifier has not.
defaults:
  - sweep
  - override /split: random_windows
  - _self_

real: 1000
normal: 1000
scale: 1
data:
  fault_seconds: null
  train_windows:
    normal: ${scaled:${normal},${scale}}
    fault: ${scaled:${real},${scale}}
  test_windows: 200
augment:
  learn_healthy: false
  lessons: null
summary:
  title: Real and generated images
  metrics: [accuracy]
budgets:
  quick: [trainer.max_steps=3000]
  paper: [augment=ddpm_paper, trainer.max_steps=47000]
cases:
  real_1000_plus_0: {set: [real=1000, normal=1000, augment.ratio=0], published: 98.45}
  real_1000_plus_100: {set: [real=1000, normal=1100, augment.ratio=0.1], published: 98.55}
  real_1000_plus_250: {set: [real=1000, normal=1250, augment.ratio=0.25], published: 99.05}
  real_1000_plus_500: {set: [real=1000, normal=1500, augment.ratio=0.5], published: 99.45}
  real_1000_plus_750: {set: [real=1000, normal=1750, augment.ratio=0.75], published: 99.3}
  real_1000_plus_1000: {set: [real=1000, normal=2000, augment.ratio=1], published: 99.15}
  real_1000_plus_1250: {set: [real=1000, normal=2250, augment.ratio=1.25], published: 98.95}
  real_1000_plus_1500: {set: [real=1000, normal=2500, augment.ratio=1.5], published: 98.75}
  real_1000_plus_3000: {set: [real=1000, normal=4000, augment.ratio=3], published: 97.6}
  real_1000_plus_5000: {set: [real=1000, normal=6000, augment.ratio=5], published: 94.85}
  real_500_plus_0: {set: [real=500, normal=500, augment.ratio=0], published: 97.5}
  real_500_plus_100: {set: [real=500, normal=600, augment.ratio=0.2], published: 98.25}
  real_500_plus_250: {set: [real=500, normal=750, augment.ratio=0.5], published: 98.35}
  real_500_plus_500: {set: [real=500, normal=1000, augment.ratio=1], published: 98.05}
  real_500_plus_1000: {set: [real=500, normal=1500, augment.ratio=2], published: 96.85}
  real_500_plus_2500: {set: [real=500, normal=3000, augment.ratio=5], published: 92.5}
  real_500_plus_5000: {set: [real=500, normal=5500, augment.ratio=10], published: 91.35}
  real_100_plus_0: {set: [real=100, normal=100, augment.ratio=0], published: 88.5}
  real_100_plus_100: {set: [real=100, normal=200, augment.ratio=1], published: 88.85}
  generated_only_100: {set: [real=1000, normal=100, augment.ratio=0.1, augment.keep_real=false], published: 86.9}
  generated_only_500: {set: [real=1000, normal=500, augment.ratio=0.5, augment.keep_real=false], published: 95.05}
  generated_only_1000: {set: [real=1000, normal=1000, augment.ratio=1, augment.keep_real=false], published: 97.8}
