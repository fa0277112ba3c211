_target_: migration/on_stall
interval: 5
tolerance: 0.001
