defaults: [cwru, _self_]

name: cwru_rates
fs: 48000
healthy: unconverted # or stretched; both are mistakes, made on purpose
