"""What gitmem keeps on this machine, and where."""
