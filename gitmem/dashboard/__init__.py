"""The web page: a thin layer over `gitmem.open()`, served on loopback or written as files."""
