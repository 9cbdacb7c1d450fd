name: gaf
size: 64
resize: antialias # or bilinear (the paper), or paa (pyts)
stretch: true # each field fills [0, 1]; false maps [-1, 1] to it
rows: null # null: as many as size
