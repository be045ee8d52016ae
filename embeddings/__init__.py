"""Tokenising, the dictionary, training and readout."""
