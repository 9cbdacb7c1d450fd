seed: 0
cache_dir: null # null: the user's cache folder
cache_gb: 10
report: true
summary:
  title: Sweep
  metrics: [accuracy, balanced_accuracy, macro_auroc, false_alarm_rate]
  two_way: false

hydra:
  run:
    dir: ${on_leader:outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}}
  sweep:
    dir: ${on_leader:multirun/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}}
  output_subdir: null # the commands write config.yaml themselves, never over a finished run's
  job_logging:
    root:
      level: WARNING
      handlers: [console]
    formatters:
      simple:
        format: "%(message)s"
    handlers:
      file:
        delay: true
  callbacks:
    summary:
      _target_: fd.cli.sweep.Summary
