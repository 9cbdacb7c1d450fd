# The fields resized to a strip: all rows mix the same two vectors, so the pixels go to the columns.
defaults: [gaf, _self_]

size: 800
rows: 4
resize: bilinear
stretch: false
