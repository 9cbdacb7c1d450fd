defaults: [base, _self_]

name: mean_noise
