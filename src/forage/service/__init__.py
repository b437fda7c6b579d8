"""Wires config, transport, backends, readers and the store into whole calls."""
