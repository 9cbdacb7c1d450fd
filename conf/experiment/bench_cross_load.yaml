# @package _global_
# Paper B's main result, beside our best pipeline on the same protocol.
defaults: [paper_b_protocol, _self_]

summary:
  title: Trained on 1-3 hp, tested on 0 hp
cases:
  dcnn: {set: [], published: 96.96}
  dcnn_vary: {set: [waveform=vary]}
  dcnn_jitter: {set: [waveform=jitter]}
  best: {set: [waveform=vary, input=spectrum, model=bp], quick: [trainer.max_steps=1500]}
