"""Learnings that a team has already, one file for each format."""
