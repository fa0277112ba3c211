"""What networks and rule sets have in common: a problem, a model and an estimator on a table."""
