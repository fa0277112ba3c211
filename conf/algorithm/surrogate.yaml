# @package _global_
# For evaluations that are dear: search on models of the results so far.
algorithm:
  _target_: algorithm/surrogate
search:
  max_evaluations: 100
