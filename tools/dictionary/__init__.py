"""Builds the bundled dictionary: `python -m tools.dictionary --help`. README.md here has the method."""
