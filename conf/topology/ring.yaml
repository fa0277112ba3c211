_target_: rbfmo.evolution.topology.ring
