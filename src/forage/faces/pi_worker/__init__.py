"""The process behind the pi extension. `host.json` holds what the extension must know without it."""
