"""One module per crowd platform: items out (`sending`), judgments in (`receiving`)."""
