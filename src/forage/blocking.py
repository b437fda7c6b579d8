"""The Python API for code that is not async."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from forage.client import Client

P = ParamSpec("P")
R = TypeVar("R")


def _blocking(method: Callable[Concatenate[Client, P], Awaitable[R]]) -> Callable[P, R]:
    def wait(*args: P.args, **kwargs: P.kwargs) -> R:
        async def once() -> R:
            async with Client() as client:
                return await method(client, *args, **kwargs)

        if not _in_event_loop():
            return asyncio.run(once())
        # A notebook already runs a loop on this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, once()).result()

    wait.__name__ = wait.__qualname__ = method.__name__
    wait.__doc__ = f"`Client.{method.__name__}`, waited for, with a client of its own."
    return wait


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


search = _blocking(Client.search)
fetch = _blocking(Client.fetch)
