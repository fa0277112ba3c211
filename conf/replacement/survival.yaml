_target_: rbfmo.evolution.migration.survival
