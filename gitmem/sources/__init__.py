"""Where learnings are read from: the project, other repositories, the personal store."""
