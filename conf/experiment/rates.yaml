# @package _global_
# The GAF paper, tables 3 to 5: sampling rates.
defaults: [paper_b_protocol, _self_]

summary:
  title: Sampling rates
  metrics: [accuracy, false_alarm_rate]
cases:
  all_48k: {set: []}
  healthy_stretched: {set: [data=cwru_rates, data.healthy=stretched], published: 96.96}
  all_12k: {set: [data.fs=12000], published: 94.1}
  healthy_unconverted: {set: [data=cwru_rates, data.healthy=unconverted], published: 94}
