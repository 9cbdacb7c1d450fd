defaults: [auto, _self_]

kind: recording
