"""The one place that uses Hydra: from arguments to settings and jobs."""
