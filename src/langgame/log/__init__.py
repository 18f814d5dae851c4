"""The event log and the counts, in SQLite or Redis."""
