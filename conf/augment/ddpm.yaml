defaults: [base, _self_]

name: ddpm
steps: 1500
batch_size: 32
lr: 0.003
widths: [32, 64]
patch: 4
sampler_steps: 15 # 1000 for ancestral sampling
lessons: null # a waveform stage that the generator alone learns from
