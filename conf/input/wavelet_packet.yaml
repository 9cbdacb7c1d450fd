name: wavelet_packet
level: 3 # 2^level bands
wavelet: dmey
