# Several datasets, of which split.test or split.fold holds whole ones out. A rig that is null is left out.
defaults: [base, _self_]

name: rigs
seconds: 4 # from the start of each recording. null: all
rigs:
  cwru: {name: cwru}
  uestc:
    name: folder
    root: ${oc.env:FD_DATA,.}/uestc
    orders: [4.93, 3.07, 2.034, 0.384] # inferred, as the geometry is unpublished
  mfpt: {name: mfpt}
  adi:
    name: folder
    root: ${oc.env:FD_DATA,.}/field/adi
  ims2:
    name: folder
    root: ${oc.env:FD_DATA,.}/field/ims2
    skip_unlabelled: true
