# Your own recordings: set data.root to a folder with one subfolder per class, or with a manifest.
defaults: [base, _self_]

name: folder
skip_unlabelled: false # a manifest's rows without a label
reader: null # a reader of your own, as {_target_: FUNCTION, _partial_: true}

# How text files are written. null: worked out from each file.
encoding: null # such as cp1251; also the manifest's
delimiter: null # comma, semicolon, tab, pipe or space
decimal: null # point or comma
first_line: null # of the samples, counted from 1
columns: null # a name for each, as in [time_ms,accel_g,-]; - leaves one out
