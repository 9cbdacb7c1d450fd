defaults: [base, _self_]

name: gan
steps: 2000
batch_size: 32
lr: 0.0002
width: 16
latent: 100
critic_steps: 1
