"""Who on an island has children, and who survives."""
