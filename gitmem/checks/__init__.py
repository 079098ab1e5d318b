"""The rules applied to a draft, a work tree or a range of commits."""
