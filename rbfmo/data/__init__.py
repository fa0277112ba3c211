"""Reading tables, and the schema that says what each cell means."""
