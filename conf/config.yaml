defaults:
  - _self_
  - operators: networks
  - islands: memetic
  - algorithm: default
  - topology: ring
  - migration: periodic
  - emigrants: best
  - replacement: survival
  - engine: processes
  - tracking: mlflow
  - problem: f2  # after the groups above, so that it can bring its own choice of them
  - experiment: null
  - override hydra/hydra_logging: rbfmo
  - override hydra/job_logging: none

seed: 0
report: true
score: problem

search:
  population: null
  generations: null
  max_evaluations: null
  max_seconds: null
  front_size: null
  batch: null
  start: null
  crossover_probability: 0.5
  mutation_probability: 0.5
  same_start: false

data:
  path: null
  target: null
  ignore: null
  categorical: null
  exact: null
  ordered: null
  keep: null
  group: null
  time: null
  weight: null
  test_path: null
  folds: 0
  sheet: null
  header: null
  first_row: null
  footer: null
  separator: null
  decimal: null
  dayfirst: null
  missing: null
  encoding: null

hydra:
  # Microseconds keep runs that start together apart.
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
  output_subdir: null  # a run saves its own config, once it knows that the folder is free
  job:
    name: rbfmo
    chdir: false
  callbacks:
    sweep_start:
      _target_: rbfmo.config.composition.sweep_start.SweepStart
