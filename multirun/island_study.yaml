# @package _global_
# Figures 3 and 4 of the island paper: 19 variants. Afterwards run `rbfmo compare` on the folder.
defaults:
  - config
  - override experiment: mofa
  - override hydra/sweeper: grids
  - override hydra/launcher: joblib
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: range(30)
    grids:
      - islands: sequential_x1,sequential_x2,sequential_mixed
      - islands: p1,p2,p3,p4
        migration.interval: 40,20,10,5
