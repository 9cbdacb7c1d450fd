defaults: [new_speed, _self_]

name: uestc_new_speed
root: ${oc.env:FD_DATA,.}/uestc
fault_rpm: 1000
