_target_: rbfmo.evolution.engines.processes.Processes
workers: null  # default: one per core
