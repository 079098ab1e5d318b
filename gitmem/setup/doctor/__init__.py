"""`doctor`: what is set up, what the forge enforces, and the fix for each gap."""
