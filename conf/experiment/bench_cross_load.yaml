# @package _global_
# Paper B's main result, beside our own pipelines on the same protocol.
defaults: [paper_b_protocol, _self_]

summary:
  title: Trained on 1-3 hp, tested on 0 hp
budgets:
  paper: [data.train_windows=2000, trainer.max_steps=7800]
cases:
  dcnn_strip:
    set: []
    published: 96.96
    quick: [trainer.max_steps=1200]
    paper: &recipe [model.batch_size=256, model.lr=0.001]
  dcnn_227: # the paper's own picture
    set: [input.size=227, input.rows=null]
    published: 96.96
    quick: [data.train_windows=200, "model.stride=[57,1]", trainer.max_steps=1200]
    paper: [data.train_windows=1000, trainer.max_steps=3900, "model.stride=[2,2]", model.batch_size=256, model.lr=0.001]
  dcnn_vary: # trained on varied copies of the signal as well, which the paper does not do
    set: [waveform=vary, waveform.speed=0.04, "waveform.snr_db=[10,30]", input.size=1200, input.resize=antialias, input.stretch=true]
    quick: [data.train_windows=100, waveform.windows=1000, trainer.max_steps=1200]
    paper: *recipe
  default: # experiment=auto_spectrum
    set: [waveform=vary, input=spectrum, model=bp]
    quick: [trainer.max_steps=1500]
  best:
    set: [waveform=vary, "waveform.snr_db=[5,25]", input=spectrum, input.segment=1200, model=random_forest, model.extra_trees=true]
    quick: [data.train_windows=300, waveform.windows=300]
