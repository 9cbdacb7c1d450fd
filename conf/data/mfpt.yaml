# The MFPT rig's files, from data.root or the folder mfpt in FD_DATA. data.fs converts them to that rate.
defaults: [base, _self_]

name: mfpt
