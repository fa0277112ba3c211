_target_: rbfmo.evolution.topology.isolated
