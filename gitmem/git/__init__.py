"""Objects through pygit2; refs, signing and the network through the git program."""
