_target_: topology/ring
