# vary without its noise, which is what the generators use.
defaults: [vary, _self_]

windows: 1000
noisy_share: 0
