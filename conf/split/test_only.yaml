defaults: [auto, _self_]

kind: test_only
