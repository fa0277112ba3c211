"""Ordered rule lists."""
