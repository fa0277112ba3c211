_target_: engine/ray
address: ???  # HOST:PORT of a running cluster
