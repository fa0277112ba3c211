_target_: rbfmo.evolution.engines.serial.Serial
