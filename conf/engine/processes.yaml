_target_: engine/processes
workers: null  # default: one per core
