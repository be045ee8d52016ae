"""Statistics and the report, from stored judgments and predictions."""
