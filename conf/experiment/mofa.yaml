# @package _global_
# Guillén et al., "Improving performance of multi-objective genetic for function approximation
# through island specialisation". See docs/island-paper.md for what the paper leaves open.
defaults:
  - override /islands: p4

problem:
  shapes: [round]
  size: units
  link: identity
  warp: false
  regularise: false
  refit: false
  max_units: 100  # the paper has no limit

search:
  population: 100
  generations: 100
  crossover_probability: 0.5
  mutation_probability: 0.5
  same_start: true

emigrants:
  count: 10
