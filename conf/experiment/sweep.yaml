# @package _global_
# The base of the presets that fill a table: every case runs once for each seed.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: range(${repeats})
      case: ${case_names:${cases}}
