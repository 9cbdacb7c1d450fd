defaults:
  - base
  - scheduler: auto
  - _self_

name: ddpm_wave
ratio: auto
steps: 2000
batch_size: 32
lr: 0.003
width: 48
beta_schedule: squaredcos_cap_v2
prediction_type: v_prediction
sampler_steps: 15
rpm: null # the speeds to draw faults at. null: every condition of the fault and of the healthy signal
variation: vary_clean # how windows are cut from what it draws: a kind of jitter, or null for as it is
