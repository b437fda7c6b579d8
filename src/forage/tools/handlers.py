"""From a tool's checked arguments to its outcome. Each imports only what it needs, for a quick start."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from forage.config import sections
from forage.core import ForageError
from forage.replies.frame import within_host_limits
from forage.runtime.call import Call
from forage.tools.outcome import Outcome, combined, each, share_of

if TYPE_CHECKING:
    from forage.service.fetching import Obtained
    from forage.service.search_results import SearchResult

MAX_BATCH = 10
# A character takes up to four bytes, and parts cannot be redrawn smaller without searching again.
_BATCH_SEARCH_BUDGET = 12_500


async def web_search(call: Call, arguments: dict[str, Any]) -> Outcome:
    search: Callable[..., Awaitable[SearchResult]]
    if "site" in arguments:
        from forage.service.site_search import search_site as search
    else:
        from forage.service.searching import search

    queries, is_batch = _items(arguments, "query", "queries")
    asked = arguments.pop("max_chars", None)

    async def one(query: str, budget: int | None) -> Outcome:
        result = await search(call, query, max_chars=budget, **arguments)
        return Outcome(result.text, result.as_dict(), notes=result.notes, result=result)

    if not is_batch:
        return await one(queries[0], asked)
    # A small configured budget gives way, since the caller did not choose it.
    usual = max(call.config.get("fetch", sections.MAX_CHARS), 600 * len(queries))
    share = share_of(min(asked or usual, _BATCH_SEARCH_BUDGET), queries)
    at_once = call.config.get("search", sections.SEARCH_PARALLEL)
    return combined(
        "query", queries, await each(call, queries, lambda query: one(query, share), at_once), share
    )


async def web_fetch(call: Call, arguments: dict[str, Any], *, bare: bool = False) -> Outcome:
    from forage.service.fetching import obtain, present, set_aside, taken_back

    urls, is_batch = _items(arguments, "url", "urls")
    focus = arguments.pop("focus", "")
    budget = arguments.pop("max_chars", None)
    if bare:
        obtained = await obtain(call, urls[0], **arguments)
        return Outcome(obtained.snapshot.document.markdown, {}, obtained.images, result=obtained)
    if budget is None and (call.caller.style != "cli" or focus):
        budget = call.config.get("fetch", sections.MAX_CHARS)

    async def shown(obtained: "Obtained", chars: int | None) -> Outcome:
        page = await present(call, obtained, focus=focus, budget=chars)
        return Outcome(page.text, page.as_dict(), page.images, page.notes, page)

    if not is_batch:
        return await shown(await obtain(call, urls[0], **arguments), budget)
    share = None if budget is None else share_of(min(budget, sections.BUDGET_LIMITS[1]), urls)
    kept: dict[str, Obtained] = {}
    # Threads share one core, so drawing two large pages at once would only double the memory.
    drawing = asyncio.Lock()

    async def part(obtained: "Obtained") -> Outcome:
        async with drawing:
            return replace(await shown(obtained, share), result=None)

    async def one(url: str) -> Outcome:
        """Drawn as it arrives, so that a batch never holds all of its documents at once."""
        obtained = await obtain(call, url, **arguments)
        kept[url] = set_aside(obtained)
        return await part(obtained)

    parts = await each(call, urls, one, MAX_BATCH)
    while True:
        outcome = combined("url", urls, parts, share)
        if share is None or share <= sections.BUDGET_LIMITS[0] or within_host_limits(outcome.text):
            return outcome
        share = max(sections.BUDGET_LIMITS[0], share * 2 // 3)
        parts = [
            old if isinstance(old, ForageError) else await part(await taken_back(call, kept[url]))
            for url, old in zip(urls, parts, strict=True)
        ]


async def web_read(call: Call, arguments: dict[str, Any]) -> Outcome:
    from forage.service.reading import read

    excerpt = await read(call, **arguments)
    return Outcome(excerpt.text, excerpt.as_dict(), result=excerpt)


async def x_search(call: Call, arguments: dict[str, Any]) -> Outcome:
    from forage.service.x_search import x_search as search_posts

    result = await search_posts(call, arguments.pop("query", ""), **arguments)
    return Outcome(result.text, result.as_dict(), notes=result.notes, result=result)


def _items(arguments: dict[str, Any], one: str, several: str) -> tuple[list[str], bool]:
    """Takes both forms out of `arguments`. The result is a batch whenever the plural was used."""
    listed = arguments.pop(several, [])
    items = list(filter(None, dict.fromkeys([arguments.pop(one, ""), *listed])))
    if not 1 <= len(items) <= MAX_BATCH:
        raise ForageError(
            "bad_request", f"Give `{one}`, or up to {MAX_BATCH} `{several}`.", "Correct it and call again."
        )
    return items, bool(listed)
