"""The judge pages, the owner dashboard and the explorer."""
