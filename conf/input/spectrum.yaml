name: spectrum
segment: 512
bands: 8
