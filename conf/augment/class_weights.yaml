defaults: [base, _self_]

name: class_weights
