_target_: tracking/none
