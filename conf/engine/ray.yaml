_target_: rbfmo.evolution.engines.ray.Ray
address: ???  # HOST:PORT of a running cluster
