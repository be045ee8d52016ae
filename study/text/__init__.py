"""Language codes, and comparing what people type."""
