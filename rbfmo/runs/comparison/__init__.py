"""`rbfmo compare`: which variants of a sweep differ, and by how much."""
