name: eemd
modes: 5
pairs: 2 # of trials with opposite noise
noise: 0.2 # share of the window's deviation
