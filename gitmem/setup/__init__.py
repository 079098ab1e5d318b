"""Setting up: a repository, a machine, and the agent clients."""
