"""One module per command. Each imports its heavy libraries when it runs, so that --help is instant."""
