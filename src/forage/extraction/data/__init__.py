"""Structured data: its text stays as it is, and its keys become the map."""
