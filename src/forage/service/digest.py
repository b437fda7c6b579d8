"""Reading a search's top hits at once, for the passages that answer its query."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from forage.core import ForageError, Snapshot
from forage.passages.selection import Seen
from forage.replies.memory import passages_of
from forage.runtime.call import Call
from forage.service.fetching import obtain

# Once half of the pages are read, the others get this long; and none gets longer than the limit.
_STRAGGLER_SECONDS = 4.0
_LIMIT_SECONDS = 12.0
_SMALLEST_SHARE = 400


@dataclass(frozen=True)
class SourceText:
    """`text` is web text, for the caller to set apart. When it is empty, `failure` says why."""

    url: str
    id: str = ""
    text: str = ""
    failure: str = ""


async def read_hits(call: Call, query: str, urls: Sequence[str], budget: int) -> list[SourceText]:
    """One result for each of `urls`, in order. Their texts total at most `budget` characters."""
    if not urls:
        return []
    tasks = [asyncio.ensure_future(_read(call, url)) for url in urls]
    try:
        await _wait(tasks, min(_LIMIT_SECONDS, call.remaining()))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    pages = ["too slow to wait for; fetch it to read it" if t.cancelled() else t.result() for t in tasks]
    return await call.offload(_share_out, query, urls, pages, budget)


async def _read(call: Call, url: str) -> Snapshot | str:
    try:
        with call.reporting():
            return (await obtain(call, url)).snapshot
    except ForageError as error:
        return f"{error.kind}: {error.message}"


async def _wait(tasks: list[asyncio.Task[Snapshot | str]], seconds: float) -> None:
    now = asyncio.get_running_loop().time
    deadline, pending = now() + seconds, set(tasks)
    while pending and now() < deadline:
        _, pending = await asyncio.wait(
            pending, timeout=deadline - now(), return_when=asyncio.FIRST_COMPLETED
        )
        read = sum(task.done() and isinstance(task.result(), Snapshot) for task in tasks)
        if read >= len(pending):
            deadline = min(deadline, now() + _STRAGGLER_SECONDS)


def _share_out(query: str, urls: Sequence[str], pages: list[Snapshot | str], room: int) -> list[SourceText]:
    """Each page gets an equal share of what the better-ranked ones left."""
    seen, results = Seen(), []
    waiting = sum(isinstance(page, Snapshot) for page in pages)
    for url, page in zip(urls, pages, strict=True):
        if isinstance(page, str):
            results.append(SourceText(url, failure=page))
            continue
        share, repeats = min(room, max(_SMALLEST_SHARE, room // waiting)), seen.repeats
        text = passages_of(page, query, share, seen).text
        room, waiting = room - len(text), waiting - 1
        if text:
            failure = ""
        elif seen.repeats > repeats:
            failure = "it repeats an earlier source"
        else:
            failure = "no passage matches" if share >= _SMALLEST_SHARE else "no room left"
        results.append(SourceText(url, page.id, text, failure))
    return results
