defaults: [base, _self_]

name: vae
steps: 2000
batch_size: 64
lr: 0.001
widths: [1024, 512, 64]
latent: 20
