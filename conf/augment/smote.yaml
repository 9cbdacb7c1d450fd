defaults: [base, _self_]

name: smote
neighbours: 5
