name: coral
share: 0.3 # of each test recording that is used without its label, and not tested
weight: 1.0 # of its loss
