_target_: topology/full
