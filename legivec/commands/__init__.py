"""A module per stage of a study. A command imports its heavy libraries when it runs, so --help is instant."""
