# The settings of this fd run.
seed: 0
cache_dir: null
cache_gb: 10
report: false
init_from: null
trust: []
scores: {}
case: null
data:
  root: null
  fs: 12000
  rpm: 1797
  bearing: null
  geometry: null
  orders: null
  channel: null
  window: 512
  hop: null
  fault_seconds: null
  train_windows: 24
  test_windows: null
  train_snr_db: null
  test_snr_db: null
  stress_snr_db: null
  name: simulated
  speeds:
  - 1.0
  - 0.92
  - 0.84
  bearings: 2
  seconds: 1
  healthy_seconds: 2
  seed: 0
split:
  kind: auto
  fold: 0
  test: null
  validation: true
waveform:
  name: none
input:
  name: sdp
  size: 16
  L: 3
  g: 30
augment:
  ratio: 0.5
  steps: 10
  keep_real: true
  learn_healthy: true
  stop_on_plateau: false
  callbacks: {}
  init_from: null
  scheduler: {}
  name: ddpm
  batch_size: 32
  lr: 0.003
  widths:
  - 4
  - 4
  patch: 2
  overview: 8
  beta_schedule: squaredcos_cap_v2
  prediction_type: v_prediction
  sampler_steps: 15
  lessons: vary_clean
model:
  name: bp
  lr: 0.001
  batch_size: 64
  widths:
  - 8
  dropout: 0.0
adapt:
  name: none
  share: 0
optimizer: {}
lr_scheduler: {}
callbacks: {}
trainer:
  max_steps: 30
  accelerator: auto
  devices: auto
  num_nodes: auto
  precision: 32-true
logger: {}
budget:
  name: quick
