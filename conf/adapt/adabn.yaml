name: adabn
share: 0.3 # of each test recording that is used without its label, and not tested
