_target_: rbfmo.evolution.topology.star
