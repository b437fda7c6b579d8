"""Rebuilds the main-content model: `python -m training`."""
