# @package _global_
defaults:
  - override /islands: memetic

problem:
  _target_: problem/networks
  shapes: [round, ellipse, ridge]
  size: parameters
  link: auto
  warp: true
  regularise: true
  refit: true
  max_units: null
  max_parameters: null
  max_interaction: null
