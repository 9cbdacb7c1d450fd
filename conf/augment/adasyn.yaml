defaults: [base, _self_]

name: adasyn
neighbours: 5
