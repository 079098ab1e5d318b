"""A small, strict, stateful GitHub over real bare repositories."""
