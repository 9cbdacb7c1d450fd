name: grayscale
size: 64
