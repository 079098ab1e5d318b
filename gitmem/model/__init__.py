"""The learning: its fields, its Markdown, its id and its role."""
