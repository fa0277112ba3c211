# @package _global_
# The EA of "An optimisation methodology for multi parameter heuristics". See docs/tuning-paper.md.
defaults:
  - override /operators: rule_systems
  - override /islands: rule_systems
  - override /problem: german_credit

problem:
  _target_: problem/rule_systems
  w1: 1.0
  w2: 1.0
  w3: 1.0
  w4: 1.0
  w5: 1.0
  w6: 1.0  # the paper tunes this, lambda and the crossover, and gives them no default
  lambda_: 0.5
  max_rules: 20
  max_atoms: 12
  good: null

search:
  population: 10
  generations: 200
  crossover_probability: 0.5

data:
  folds: 10
