_target_: rbfmo.evolution.topology.torus
