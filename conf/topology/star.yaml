_target_: topology/star
