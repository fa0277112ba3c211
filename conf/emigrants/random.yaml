_target_: rbfmo.evolution.migration.random_members
count: 25
