"""Which backends a search goes to, in what order and how fast, and what is made of their findings."""
