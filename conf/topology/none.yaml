_target_: topology/none
