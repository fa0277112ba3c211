"""Ordered rule lists: their form, fitness, operators, estimator and exports."""
