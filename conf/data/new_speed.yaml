# A folder with a manifest: faults are trained on at fault_rpm, and tested at every other speed.
defaults: [folder, _self_]

name: new_speed
_target_: fd.data.new_speed.NewSpeed
fault_rpm: ???
