"""Choosing the main content. Only the modules that score blocks import numpy."""
