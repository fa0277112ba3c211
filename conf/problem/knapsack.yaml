# @package _global_
defaults:
  - variables

problem:
  _target_: problem/knapsack
  items: 100
  profits: 2
  instance: 0  # the seed of the weights and profits
