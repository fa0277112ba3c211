# @package _global_
defaults:
  - regression

data:
  path: bundled:concrete
  target: strength_mpa
