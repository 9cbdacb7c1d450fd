defaults:
  - base
  - _self_

name: simulated
fs: 12000
rpm: 1797
speeds: [1.0, 0.92, 0.84] # shares of rpm
bearings: 6 # per class
seconds: 3 # of each faulty bearing at each speed
healthy_seconds: 15
seed: 0 # the data's own, so that repeats of a run share their recordings
