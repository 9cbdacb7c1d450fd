# @package _global_
# The default pipeline, trained on no real signal at all, gives one verdict for each recording.
defaults:
  - sweep
  - auto_physics
  - override /split: test_only
  - _self_

report: false
summary:
  title: No real faults
  metrics: [right, wrong, missed, false_alarms, healthy]
cases:
  cwru:
    set: [data=cwru, data.end=both, data.sensor=faulty]
  mfpt:
    set: [data=mfpt]
  uestc:
    # The geometry is unpublished. These orders are inferred: eight balls, with the inner race's line at 4.93.
    set:
      - data=folder
      - data.root=${oc.env:FD_DATA,.}/uestc
      - data.orders=[4.93,3.07,2.034,0.384]
