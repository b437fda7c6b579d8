"""What is set up, and whether it works."""
