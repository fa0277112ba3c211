_target_: hydra_plugins.rbfmo_sweepers.grids.GridsSweeper
max_batch_size: null
params: null  # axes that all grids share
grids: []
