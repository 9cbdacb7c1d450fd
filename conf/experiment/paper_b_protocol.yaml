# @package _global_
# The GAF paper's protocol: ten CWRU classes at 48 kHz, trained on 1-3 hp and tested on 0 hp.
# To develop without touching 0 hp, add: data.loads=[1,2,3] data.healthy_loads=[2] split.test=[3]
defaults:
  - sweep
  - override /data: cwru
  - override /split: condition
  - override /model: parallel_dcnn
  - override /input: gaf_strip
  - override /augment: none
  - _self_

data:
  fs: 48000
  classes: 10
  window: auto
  fault_seconds: null
  test_windows: 240
split:
  test: [0]
  validation: false # it would cost one of the three training loads
summary:
  metrics: [accuracy, macro_f1]
budgets:
  quick: [data.train_windows=1000, trainer.max_steps=3000]
  paper: [data.train_windows=2000, trainer.max_steps=7800, model.batch_size=256, model.lr=0.001] # 100 epochs
