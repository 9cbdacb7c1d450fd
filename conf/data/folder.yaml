# Your own recordings: set data.root to a folder with one subfolder per class, or with a manifest.csv.
defaults: [base, _self_]

name: folder
