"""Builds the bundled dictionary: `python -m tools.dictionary --help`. docs/dictionary.md has the method."""
