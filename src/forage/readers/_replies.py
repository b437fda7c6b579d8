"""Building a document from several API replies."""

from collections.abc import Callable
from typing import TypeVar

from forage.core import Context, Reply

T = TypeVar("T")


async def compose(ctx: Context, service: str, build: Callable[[], T]) -> T:
    """Run `build` off the event loop. It indexes fields directly: a changed API becomes `bad_reply`."""
    return await ctx.offload(Reply(200, {}, b"", "", service).parse, lambda _: build())
