"""Plain text whose sections are marked in some other way than Markdown's."""
