"""MCP over standard input and output."""

import asyncio
import os

from mcp.server.stdio import stdio_server

from forage.faces.mcp.server import ToolServer
from forage.runtime.call import Caller


async def serve_stdio(caller: Caller) -> None:
    """Until the client closes stdin, or a signal ends the process."""
    tools = ToolServer(caller)

    async def serve() -> None:
        try:
            async with stdio_server() as (reading, writing):
                await tools.server.run(reading, writing, tools.server.create_initialization_options())
        except* BrokenPipeError:
            pass  # The client left without waiting for its answers.

    try:
        await asyncio.shield(serve())
    except asyncio.CancelledError:
        await tools.aclose()
        # The SDK reads stdin in a thread that nothing can interrupt, and Python would wait for it.
        os._exit(130)
    await tools.aclose()
