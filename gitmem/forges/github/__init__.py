"""GitHub and GitHub Enterprise, through github3.py."""
