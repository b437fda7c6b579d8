"""Source code: its text stays as it is, and its definitions become the map."""
