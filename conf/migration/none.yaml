_target_: migration/none
