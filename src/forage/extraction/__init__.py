"""Bytes to Markdown, offline."""
