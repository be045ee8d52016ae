"""Writing files, caches and spreadsheets, and talking to the terminal."""
