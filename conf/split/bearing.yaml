defaults: [auto, _self_]

kind: bearing
