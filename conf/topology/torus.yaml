_target_: topology/torus
