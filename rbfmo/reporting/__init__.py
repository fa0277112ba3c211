"""What a run shows: sections, tables, charts and the page."""
