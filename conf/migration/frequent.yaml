_target_: migration/periodic
interval: 2
