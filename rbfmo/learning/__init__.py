"""Learning from a table: tasks, splits, the protocol, models and estimators."""
