# @package _global_
defaults:
  - override /operators: scorecards
  - override /islands: scorecards

problem:
  _target_: problem/scorecards
  costs: null  # costs[truth][prediction], such as {bad: {good: 5}}, or balanced
  max_conditions: null
  max_points: null
