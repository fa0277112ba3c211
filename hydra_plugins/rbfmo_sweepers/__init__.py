"""Hydra looks for sweepers only under `hydra_plugins`, and imports them at every start."""
