# @package _global_
# The default against pymoo's algorithms. Afterwards run `rbfmo compare` on the folder.
defaults:
  - config
  - override problem: pymoo
  - override hydra/launcher: joblib
  - _self_

report: false  # the comparison has its own

search:
  max_evaluations: 20000
  front_size: 100

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      problem.name: zdt1,zdt4,zdt6,dtlz1,dtlz2,osy
      algorithm: default,nsga2,nsga3,sms_emoa
      seed: range(7)
