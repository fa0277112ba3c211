_target_: engine/serial
