"""The release number, and the name we give to APIs."""

VERSION = "0.1.0"
USER_AGENT = f"forage/{VERSION} (web search and reading for coding agents)"
