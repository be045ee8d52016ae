"""Measure whether people can read an embedding."""
