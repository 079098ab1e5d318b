"""Where proposals are reviewed: plain git, GitHub or Gitea, behind one protocol."""
