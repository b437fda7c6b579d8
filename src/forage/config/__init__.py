"""Config layers, secrets, and import from the predecessors."""
