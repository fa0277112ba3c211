_target_: rbfmo.evolution.migration.OnStall
interval: 5
tolerance: 0.001
