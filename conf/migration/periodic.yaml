_target_: rbfmo.evolution.migration.Periodic
interval: 5
