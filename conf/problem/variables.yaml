# @package _global_
# Your own problem with declared variables: set problem._target_=module.Class.
defaults:
  - override /operators: vectors
  - override /islands: vectors
  - override /migration: frequent
  - override /emigrants: random

problem:
  _target_: ???
