# @package _global_
defaults:
  - variables

problem:
  _target_: problem/salesman
  cities: 30
  maps: 2
  instance: 0  # the seed of the cities' places
