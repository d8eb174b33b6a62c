"""The project's database, and the typed records in it."""
