"""Islands on pymoo's NSGA-II. Nothing here knows a model type."""
