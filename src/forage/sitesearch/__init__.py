"""Asking a documentation site itself: finding its pages, reading some, and ranking their parts."""
