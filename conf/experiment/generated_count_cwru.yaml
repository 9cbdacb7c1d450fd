# @package _global_
# The SDP paper, table 2, on CWRU. Its 15 s of healthy signal make the larger rows' healthy windows nearly alike.
defaults:
  - generated_count
  - override /data: cwru
  - _self_

input:
  L: 4
