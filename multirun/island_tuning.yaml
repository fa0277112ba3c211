# @package _global_
# One paper's tuner on the other's P4: operator probabilities and the migration interval.
defaults:
  - config
  - override experiment: mofa
  - override hydra/sweeper: surrogate
  - override hydra/launcher: joblib
  - _self_

report: false  # the study has its own
score: hypervolume

hydra:
  mode: MULTIRUN
  sweeper:
    budget: 60
    params:
      search.crossover_probability: interval(0, 1)
      search.mutation_probability: interval(0.05, 1)
      migration.interval: tag(log, int(interval(1, 50)))
