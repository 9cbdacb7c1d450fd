kind: auto
fold: 0
test: null # the held-out bearings, conditions or recordings
validation: true
