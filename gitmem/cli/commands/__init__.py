"""One file per command. Each is imported only when it runs, or for the list in `--help`."""
