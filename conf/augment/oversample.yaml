defaults: [base, _self_]

name: oversample
