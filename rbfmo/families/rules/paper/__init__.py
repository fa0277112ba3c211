"""The evolutionary algorithm of the tuning paper. See docs/tuning-paper.md for our reading."""
