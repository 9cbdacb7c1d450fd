name: stft
size: 64
