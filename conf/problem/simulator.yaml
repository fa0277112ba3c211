# @package _global_
# An outside program, or a Python function, whose every call is dear.
defaults:
  - variables
  - override /algorithm: surrogate

problem:
  _target_: problem/simulator
  command: null
  function: null
  variables: null
  objectives: null
  constraints: null
  timeout: null  # seconds for one call
search:
  max_evaluations: 100
