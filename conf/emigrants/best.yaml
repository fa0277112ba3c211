_target_: rbfmo.evolution.migration.best_members
count: 25
