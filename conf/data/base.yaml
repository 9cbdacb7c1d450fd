root: null
fs: null
rpm: null
bearing: null
geometry: null
orders: null
channel: null

window: 2048 # samples, or auto
hop: null # null: as dense as scarce signal needs, up to end to end
fault_seconds: null
train_windows: null # per class: a number, or {normal: N, fault: N}
test_windows: null
train_snr_db: null
test_snr_db: null
stress_snr_db: null # scores the test part a second time, with this much noise
