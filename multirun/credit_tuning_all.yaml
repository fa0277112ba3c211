# @package _global_
# Every parameter of the tuning paper's Table 1, with the default tuner.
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
    budget: 150
    params:
      search.population: tag(log, int(interval(4, 40)))
      operators.random_system.max_atoms: int(interval(1, 10))
      operators.random_system.rules_per_set: int(interval(1, 20))
      operators.mutate_system.change_component: interval(0, 1)
      operators.mutate_system.swap_atom: interval(0, 1)
      operators.mutate_system.delete_rule: interval(0, 1)
      operators.mutate_system.add_rule: interval(0, 1)
      operators.mutate_system.add_atom: interval(0, 1)
      search.crossover_probability: interval(0, 1)
      problem.w1: interval(0, 3)
      problem.w2: interval(0, 3)
      problem.w3: interval(0, 3)
      problem.w4: interval(0, 3)
      problem.w5: interval(0, 3)
      problem.w6: interval(0, 3)
      problem.lambda_: interval(0, 1)
