"""A model as one small expression, and one printer per language."""
