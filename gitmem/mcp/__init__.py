"""The MCP server: the public verbs as tools, on standard input and output."""
