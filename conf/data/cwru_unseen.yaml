# CWRU's 72 fault files at 12 kHz with both sensors, split by split.fold so that every test bearing is new.
defaults: [base, _self_]

name: cwru_unseen
fs: 12000
window: 12000
hop: 12000
