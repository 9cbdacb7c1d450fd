defaults: [vary_clean, _self_]

name: transpose
windows: 2000
