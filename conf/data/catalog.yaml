# A set of the bearing-datasets package, as in data=catalog data.name=paderborn.
defaults: [base, _self_]

name: ???
_target_: fd.data.catalog.Catalog
dataset: ${.name}
label: fault_type # the column that gives the class
where: null # the values to keep, as in {fault_type:[normal,inner,outer]}
seconds: null # from the start of each recording. null: all
