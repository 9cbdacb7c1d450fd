defaults: [base, _self_]

name: cwru
fs: 12000
end: DE # where the fault is: DE, FE or both
sensor: DE # DE, FE, their product, or the one at the faulty end
loads: [0, 1, 2, 3]
healthy_loads: [0, 2]
sizes: [7, 14, 21]
classes: 4 # or 10, by fault and size
fault_seconds: 2
