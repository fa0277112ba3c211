"""Settings: composing them, checking them, parts by name, and migrations of stored files."""
