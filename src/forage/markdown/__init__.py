"""Writing Markdown with its map of parts, and finding the parts of Markdown that has none. Pure."""
