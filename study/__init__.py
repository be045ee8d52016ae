"""Settings, the study folder, tables, items and the store."""
