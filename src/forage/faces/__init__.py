"""The command line, the MCP server and the worker behind the pi extension."""
