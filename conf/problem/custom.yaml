# @package _global_
# A clean slate for your own problem: set problem._target_, operators and islands.
defaults:
  - override /operators: null
  - override /islands: null

problem:
  _target_: ???
