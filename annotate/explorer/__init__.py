"""The concept explorer: a second app, for the owner alone. It is the only one that loads a model."""
