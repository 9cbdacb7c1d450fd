name: physics
scenes: 1600 # each gives a healthy window and, on average, the same window with two faults
mix: 0.5 # the share of scenes built on real healthy signal, if there is any
other_bearings: 0.75 # the share of scenes with a random bearing in place of yours
