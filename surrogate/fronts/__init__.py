"""The search for several objectives, or under constraints."""
