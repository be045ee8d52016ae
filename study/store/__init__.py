"""The database of a study: designs, items, workers and answers."""
