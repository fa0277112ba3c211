# @package _global_
# The island paper's function, with its round units and its measure of size.
defaults:
  - override /islands: memetic_round

problem:
  _target_: problem/f2
  shapes: [round]
  size: units
  link: identity
  warp: false
  regularise: false
  refit: true
  max_units: 30
  max_parameters: null
