"""The one place that uses Hydra: from command-line arguments to jobs."""
