"""Crowd platforms: items out, judgments in."""
