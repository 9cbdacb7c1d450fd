name: sdp
size: 64
L: 3 # lag, samples
g: 30 # angular gain, degrees
