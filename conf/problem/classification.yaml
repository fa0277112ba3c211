# @package _global_
defaults:
  - override /islands: memetic_classes

problem:
  _target_: problem/class_networks
  costs: null  # costs[truth][prediction], such as {bad: {good: 5}}, or balanced
  shapes: [round, ellipse, ridge]
  size: parameters
  warp: true
  refit: true
  max_units: null
  max_parameters: null
  max_interaction: null
