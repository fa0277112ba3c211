"""Kinds of model. Each has a genome, its operators, its fitting and its model."""
