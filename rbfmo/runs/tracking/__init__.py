"""Copies of a run's results in MLflow. The run's folder always has them first."""
