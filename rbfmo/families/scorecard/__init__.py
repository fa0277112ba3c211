"""Scorecards: a few conditions with whole points, and the probability at each total."""
