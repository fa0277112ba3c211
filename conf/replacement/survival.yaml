_target_: replacement/survival
