name: wavelet
size: 64
