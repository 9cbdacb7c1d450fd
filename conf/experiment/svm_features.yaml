# @package _global_
# The GAF paper, table 6: the two SVM baselines.
defaults: [paper_b_protocol, _self_]

summary:
  title: SVM baselines
budgets:
  paper: [data.train_windows=2000]
cases:
  raw: {set: [model=svm, input=raw], published: 18.79, quick: [data.train_windows=240]}
  eemd:
    set: [model=svm, input=eemd]
    published: 65.25
    quick: [data.train_windows=60, data.test_windows=30, input.pairs=1]
    paper: [data.train_windows=720, input.pairs=50]
