"""Team memory for coding agents, reviewed like code."""
