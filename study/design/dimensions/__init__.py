"""Rounds that judge a method's dimensions, and the words that describe a dimension."""
