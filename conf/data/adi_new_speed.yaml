defaults: [new_speed, _self_]

name: adi_new_speed
root: ${oc.env:FD_DATA,.}/field/adi
fault_rpm: 1800
