name: dann
share: 0.3 # of each test recording that is used without its label, and not tested
weight: 0.1 # of the critic's reversed gradient, at the end of training
width: 128 # of the critic
