name: order
revolutions: 30 # in a window, at least 20; null takes data.window's samples instead
