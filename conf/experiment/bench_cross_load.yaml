# @package _global_
# The GAF paper's main result, beside our own pipelines on the same protocol.
defaults: [paper_b_protocol, _self_]

scores:
  without_174: {_target_: fd.papers.without.scores, file: 174.mat}
summary:
  title: Trained on 1-3 hp, tested on 0 hp
  metrics: [accuracy, macro_f1, accuracy_without]
budgets:
  paper: [data.train_windows=2000, trainer.max_steps=7800]
cases:
  dcnn_strip:
    set: []
    published: 96.96
    paper: &recipe [model.batch_size=256, model.lr=0.001]
  dcnn_227: # the paper's own picture
    set: [input.size=227, input.rows=null]
    published: 96.96
    quick: [data.train_windows=200, "model.stride=[57,1]"]
    paper: [data.train_windows=1000, trainer.max_steps=3900, "model.stride=[2,2]", model.batch_size=256, model.lr=0.001]
  dcnn_vary: # deeper, on a finer strip, and with varied copies of the signal, which the paper does not use
    set: [waveform=vary, waveform.speed=0.04, "waveform.snr_db=[10,30]", input.size=2400, input.rows=2, input.resize=antialias, input.stretch=true, model.depth=5, model.width=16, lr_scheduler=cosine]
    quick: &varied [data.train_windows=100, waveform.windows=1000]
    paper: *recipe
  dcnn_wide: # the same, with copies at speeds up to 20% off, as far as 174.mat slows down
    set: [waveform=vary, waveform.speed=0.2, "waveform.snr_db=[10,30]", input.size=2400, input.rows=2, input.resize=antialias, input.stretch=true, model.depth=5, model.width=16, lr_scheduler=cosine]
    quick: *varied
    paper: *recipe
  default: # experiment=auto_spectrum
    set: [waveform=vary, input=spectrum, model=bp]
    quick: [trainer.max_steps=1500]
  best:
    set: [waveform=vary, "waveform.snr_db=[5,25]", input=spectrum, input.segment=1200, model=random_forest, model.extra_trees=true]
    quick: [data.train_windows=300, waveform.windows=300]
  best_wide:
    set: [waveform=vary, waveform.speed=0.2, "waveform.snr_db=[5,25]", input=spectrum, input.segment=1200, model=random_forest, model.extra_trees=true]
    quick: [data.train_windows=300, waveform.windows=1000]
  wdcnn: {set: [waveform=vary_clean, waveform.speed=0.04, input=raw, model=wdcnn], quick: &baseline [data.train_windows=300, waveform.windows=700]}
  resnet1d: {set: [waveform=vary_clean, waveform.speed=0.04, input=raw, model=resnet1d], quick: *baseline}
  minirocket: {set: [waveform=vary_clean, waveform.speed=0.04, input=raw, model=minirocket], quick: *baseline}
