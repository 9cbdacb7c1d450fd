# @package _global_
budget:
  name: paper
repeats: 10
