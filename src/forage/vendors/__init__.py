"""The keys and clients of services that both a backend and a reader use."""
