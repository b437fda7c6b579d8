"""Hacker News threads. Algolia has the whole thread in one reply; only Firebase knows its order."""

import re
from collections import deque
from contextlib import ExitStack
from typing import Any
from urllib.parse import parse_qs, urlsplit

from forage.core import Context, Document, Endpoint, ForageError, Reader, Reading, Target, one_line
from forage.core.text import counted
from forage.markdown.posts import nested
from forage.markdown.spans import facts
from forage.markdown.writer import Writer
from forage.readers import _posts

SITE = "https://news.ycombinator.com"
THREADS = "https://hn.algolia.com"
RANKS = "https://hacker-news.firebaseio.com"

_MAX_COMMENTS = 1500
_RANK_SECONDS = 3.0


def _item(target: Target) -> str:
    parts = urlsplit(target.url)
    if (parts.netloc, parts.path) != ("news.ycombinator.com", "/item"):
        return ""
    number = parse_qs(parts.query).get("id", [""])[0]
    return number if re.fullmatch("[0-9]{1,12}", number) else ""


async def read(target: Target, ctx: Context) -> Reading:
    import asyncio

    number = _item(target)
    ranking = asyncio.create_task(_ranks(ctx, number))
    try:
        reply = await ctx.http.get(f"{THREADS}/api/v1/items/{number}")
        ranks = await ranking
    finally:
        ranking.cancel()
    document = await ctx.offload(reply.parse_json, lambda item: _document(item, ranks))
    return Reading(document, via="Hacker News API")


async def _ranks(ctx: Context, number: str) -> dict[int, int]:
    try:
        reply = await ctx.http.get(f"{RANKS}/v0/item/{number}.json", timeout=_RANK_SECONDS)
        return reply.parse_json(lambda item: {kid: rank for rank, kid in enumerate(item.get("kids", ()))})
    except ForageError:
        return {}


def _document(item: Any, ranks: dict[int, int]) -> Document:
    from forage.extraction.html import fragment_markdown

    def body(node: Any) -> str:
        return nested(fragment_markdown(node["text"], SITE), 2) if node.get("text") else ""

    threads = sorted(item["children"], key=lambda child: ranks.get(child["id"], len(ranks)))
    kept, total = _shallowest(threads)
    if not (item.get("title") or item.get("text") or total):
        # The API blanks an item that is flagged or deleted.
        raise ForageError("not_found", "The Hacker News API has no text for this item.", "Check the address.")
    title = item.get("title") or f"Comment by {_writer(item)}"
    page = Writer()
    page.heading(1, title, str(item["id"]))
    about = facts(
        f"By {_writer(item)}",
        item.get("points") is not None and counted(item["points"], "point"),
        _day(item),
        counted(total, "comment"),
        item.get("url"),
        item.get("story_id") not in (None, item["id"]) and f"in {SITE}/item?id={item['story_id']}",
    )
    options = item.get("options") or ()
    with _posts.opening(page, about, _writer(item), "Post"):
        page.add(body(item))
        for option in options:
            if isinstance(option, dict):
                page.add(f"- {body(option)} ({counted(option.get('points') or 0, 'point')})")

    # Without recursion, since threads go deep. A comment's part closes once its replies are written.
    pending: list[tuple[Any, Any] | ExitStack] = [(thread, item) for thread in reversed(threads)]
    while pending:
        if isinstance(step := pending.pop(), ExitStack):
            step.close()
            continue
        node, parent = step
        if node["id"] not in kept or not (node.get("text") or node["children"]):
            continue
        name, anchor, part = _writer(node), str(node["id"]), ExitStack()
        # Replies name their parent rather than nest, which would indent their code.
        part.enter_context(
            _posts.post(page, facts(name, _day(node)), name, anchor)
            if parent is item
            else _posts.reply(page, f"**{name}**, replying to {_writer(parent)}:", name, anchor)
        )
        page.add(body(node))
        pending += [part, *((child, node) for child in reversed(node["children"]))]

    notes = []
    if not all(isinstance(option, dict) for option in options):
        notes.append("This is a poll, whose options the API left out; `mode: raw` has them.")
    if total > _MAX_COMMENTS:
        notes.append(
            f"Of {total:,} comments, the deepest were left out to keep {_MAX_COMMENTS:,}. "
            f"A comment's own address ({SITE}/item?id=...) gives all of its replies."
        )
    if len(threads) > 1 and not ranks:
        notes.append("The site's ranking could not be read, so the comments are not in its order.")
    return page.document(title, author=_writer(item), date=_day(item), notes=notes)


def _shallowest(threads: list[Any]) -> tuple[set[int], int]:
    """The ids of the comments to show, and how many comments there are."""
    kept: set[int] = set()
    total = 0
    queue = deque(threads)
    while queue:
        node = queue.popleft()
        if total < _MAX_COMMENTS:
            kept.add(node["id"])
        total += bool(node.get("text"))
        queue += node["children"]
    return kept, total


def _writer(node: Any) -> str:
    return one_line(node.get("author") or "[deleted]")


def _day(node: Any) -> str:
    return str(node.get("created_at") or "")[:10]


READER = Reader(
    label="Hacker News",
    accepts=lambda target: bool(_item(target)),
    read=read,
    settings=(
        Endpoint(THREADS, help="Replaces the origin of Algolia's API, which has the threads."),
        Endpoint(
            RANKS, name="ranks_url", help="Replaces the origin of the official API, which has their order."
        ),
    ),
)
