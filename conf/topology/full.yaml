_target_: rbfmo.evolution.topology.full
