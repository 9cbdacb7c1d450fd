name: none
share: 0 # of each test recording that is set aside; give an adaptation's, to test on the same windows
