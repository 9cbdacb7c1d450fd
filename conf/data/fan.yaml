defaults:
  - simulated
  - _self_

name: fan
fs: 10000
rpm: 525
speeds: [1.0]
bearings: 8
seconds: 3.2
healthy_seconds: 16
window: 512
