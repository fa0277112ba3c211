# @package _global_
# The tuning paper's case study: a 5 x 4 x 3 grid, then ten descents. Each is a ten-fold run.
defaults:
  - config
  - override experiment: rules_paper
  - override hydra/sweeper: surrogate
  - override hydra/launcher: joblib
  - _self_

report: false  # the study has its own

hydra:
  mode: MULTIRUN
  sweeper:
    budget: 81  # with the starting settings, and five fresh seeds each for them and the winner
    method: paper
    paper: {samples: 60, descents: 10}
    params:
      search.crossover_probability: interval(0, 1)
      problem.w6: interval(0, 3)
      problem.lambda_: interval(0, 1)
