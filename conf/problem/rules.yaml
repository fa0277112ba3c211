# @package _global_
defaults:
  - override /operators: rules
  - override /islands: rule_lists

problem:
  _target_: problem/rule_lists
  costs: null  # costs[truth][prediction], such as {bad: {good: 5}}, or balanced
  max_conditions: null
