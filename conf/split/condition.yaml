defaults: [auto, _self_]

kind: condition
