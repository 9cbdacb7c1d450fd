defaults: [auto, _self_]

kind: random_windows
