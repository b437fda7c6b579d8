"""The text that a model sees."""
