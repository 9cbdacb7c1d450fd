defaults:
  - base
  - scheduler: auto
  - _self_

name: ddpm
ratio: auto
steps: 1500
batch_size: 32
lr: 0.003
widths: null # of the U-Net's levels. null: [32, 64], or twice a patch's values if that is more
patch: null # pixels a side that the U-Net sees as one position. null: 4, or less on images under 32 pixels
overview: 256 # width of the dense network for the largest principal components. 0: none
beta_schedule: squaredcos_cap_v2
prediction_type: v_prediction
sampler_steps: 15 # 1000 for ancestral sampling
lessons: vary_clean # a waveform stage that the generator alone learns from, or null
