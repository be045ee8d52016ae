"""Planning a study's size: how much its judgments vary, and which design finds a difference most cheaply."""
