_target_: rbfmo.evolution.migration.Never
