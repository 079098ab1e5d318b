"""Pure functions from content to findings."""
