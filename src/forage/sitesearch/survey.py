"""The first look at a site: where it begins and ends, and what it publishes about its pages."""

import asyncio
import re
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from forage.core import ForageError, Reply
from forage.core.urls import page_key
from forage.readers.page import forwards_to
from forage.runtime.call import Call
from forage.sitesearch import indexes, scope, symbols
from forage.sitesearch.crawl import Crawl, check_not_walled, check_status
from forage.sitesearch.digesting import Digest, Job, clue
from forage.sitesearch.guest import Guest
from forage.sitesearch.indexes import Front, Further
from forage.sitesearch.origins import Place
from forage.sitesearch.visiting import Visitor
from forage.store.site_index import Clue, Page, Symbol
from forage.system.urls import parse_url

_INDEX_BYTES = 50 << 20
_LIGHT_BYTES = 4 << 20
_ENTRANCES = 5
# The further files of one index that a question waits for, and that keeping a site does.
_FEW_FILES, _MANY_FILES = 4, 200
_LETTERS = 3
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, RecursionError, zlib.error)


@dataclass(frozen=True)
class Entrance:
    """`missing` is the error of a first page that is not there: the site may have others."""

    reply: Reply
    digest: Digest
    root: str
    own: tuple[str, ...]
    missing: ForageError | None = None


async def enter(call: Call, visitor: Visitor, place: Place) -> Entrance:
    asked = url = place.address
    for _ in range(_ENTRANCES):
        reply, missing = await visitor.guest.get(url), None
        await check_not_walled(call, reply)
        try:
            check_status(url, reply)
        except ForageError as error:
            if error.kind not in ("not_found", "blocked") or reply.status not in (403, 404):
                raise
            missing = error
        if not missing and (target := forwards_to(reply)) and target.href != reply.url:
            url = target.href
            continue
        digest = await visitor.digest(Job(reply.url, "", labelled=True), reply)
        await check_not_walled(call, reply, digest)
        if place.whole:
            return Entrance(reply, digest, reply.url.partition("?")[0].removesuffix("/") + "/", (), missing)
        root = scope.root_of(asked, reply.url, [f"{asked}/-"] if missing else digest.links)
        own, edition = scope.editions(root, digest.links)
        if not edition or missing:
            return Entrance(reply, digest, root, own, missing)
        asked = url = edition
    raise ForageError("bad_reply", f"{place.address} only forwards to other pages.", "Give the last address.")


@dataclass
class Listing:
    """What an index says of the pages under the site's root, and its files that were not read."""

    pages: list[str] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    further: list[Further] = field(default_factory=list)

    def extend(self, other: "Listing") -> None:
        self.pages += other.pages
        self.clues += other.clues
        self.symbols += other.symbols
        self.further += other.further


async def survey(crawl: Crawl, entrance: Entrance, *, thorough: bool) -> None:
    call, reply, catalog = crawl.call, entrance.reply, indexes.catalog()
    rules = await crawl.guest.rules(parse_url(reply.url))
    front = Front(reply.url, reply.text, entrance.root, tuple(rules.sitemaps))
    waiting: list[tuple[str, str, str]] = []
    key = page_key(reply.url)
    start = await call.offload(crawl.site.index.page, key) or Page(key, reply.url)
    # The site is down or has moved, and reading on would only empty the copy.
    if (error := entrance.missing or entrance.digest.failure) and start.state == "read":
        raise ForageError(error.kind, f"{error.message} The stored pages were left as they are.", error.hint)

    async def found_among(ids: list[str]) -> list[str]:
        reading = (read_index(call, crawl.guest, id, front, thorough=thorough) for id in ids)
        listings = dict(zip(ids, await asyncio.gather(*reading), strict=True))
        waiting.extend((id, *file) for id in ids for file in listings[id].further if file.initial)
        return [id for id in ids if _take(crawl, listings[id], general=catalog[id].general)]

    # Docsify's menu has been read with its first page, and its routes are in no other index.
    catalog = {} if crawl.visitor.docsify else catalog
    own = [id for id, index in catalog.items() if not index.general]
    # When every page is to be read, an index of their text is only a large list of them.
    large = [id for id in own if thorough and catalog[id].full_text]
    found = await found_among([id for id in own if id not in large]) or await found_among(large)
    # In turn: llms.txt offers pages as Markdown, which then need not be read as HTML.
    for id in (id for id, index in catalog.items() if index.general):
        if not found or (thorough and id == "sitemap"):
            found += await found_among([id])
    await call.offload(crawl.site.describe, own=crawl.scope.own)
    digest = replace(entrance.digest, words=None, failure=None) if entrance.missing else entrance.digest
    crawl.record(start._replace(url=reply.url), digest, reply.headers)
    crawl.changes.facts |= {
        "surveyed": time.time(),
        "indexes": [catalog[id].label for id in found],
        "full_text": any(catalog[id].full_text for id in found),
        "further": waiting,
    }
    await crawl.save()


async def read_further(crawl: Crawl, words: Iterable[str]) -> None:
    """Of an index that has a file for each first letter, read those that may hold the words."""
    waiting = await crawl.call.offload(crawl.site.index.fact, "further", [])
    initials = dict.fromkeys(word[:1].lower() for word in words)
    wanted = [row for initial in initials for row in waiting if row[2] == initial][:_LETTERS]
    if wanted:
        front = Front(crawl.scope.root, "", crawl.scope.root)
        files = (_read_file(crawl.call, crawl.guest, id, url, front) for id, url, _ in wanted)
        for listing in await asyncio.gather(*files):
            _take(crawl, listing)
        crawl.changes.facts["further"] = [row for row in waiting if row not in wanted]
        await crawl.save()


def _take(crawl: Crawl, listing: Listing, *, general: bool = False) -> bool:
    """A sitemap lists every edition on the host. A generator lists one version, in any folders."""
    if not general:
        own = scope.own_editions(crawl.scope.root, listing.pages, every=True)
        crawl.scope = replace(crawl.scope, own=tuple(sorted({*crawl.scope.own, *own})))
    inside = crawl.add_all(listing.pages, one_version=not general)
    crawl.changes.clues += (each for each in listing.clues if each.key in inside)
    crawl.changes.symbols += (symbol for symbol in listing.symbols if symbol.key in inside)
    return bool(inside)


async def read_index(call: Call, guest: Guest, id: str, front: Front, *, thorough: bool = False) -> Listing:
    """A broken index is as good as none. With every page to be read, its words are not wanted."""
    try:
        places = indexes.catalog()[id].locate(front)
    except ValueError:
        places = []
    for url in places:
        listing = await _read_file(call, guest, id, url, front, not thorough)
        room = _MANY_FILES if thorough else _FEW_FILES
        while files := [file for file in listing.further if thorough or not file.initial][:room]:
            room -= len(files)
            listing.further = [file for file in listing.further if file not in files]
            reading = (_read_file(call, guest, id, file.url, front, not thorough) for file in files)
            for more in await asyncio.gather(*reading):
                listing.extend(more)
        if listing.pages:
            return listing
    return Listing()


async def _read_file(
    call: Call, guest: Guest, id: str, url: str, front: Front, words: bool = True
) -> Listing:
    origin = "/".join(front.root.split("/")[:3]) + "/"
    with suppress(ForageError):
        if (url := re.sub(r"^https?:", origin.partition("/")[0], url)).startswith(origin):
            reply = await guest.get(
                url,
                headers={"Accept": "*/*"},
                follows=lambda to: to.startswith(origin),
                max_bytes=_INDEX_BYTES,
            )
            if reply.status == 200:
                light = len(reply.body) < _LIGHT_BYTES
                return await call.compute(_parsed, id, reply.body, url, front, words, light=light)
    return Listing()


def _parsed(id: str, data: bytes, url: str, front: Front, words: bool) -> Listing:
    listing = Listing()
    pages: dict[str, str] = {}
    try:
        for row in indexes.catalog()[id].parse(data, url, front):
            if isinstance(row, Further):
                listing.further.append(row)
                continue
            written, _, anchor = row.url.partition("#")
            if written not in pages:
                pages[written] = _normal(written, front.root)
            if (page := pages[written]) and words and (row.text or row.bag):
                listing.clues.append(clue(page, row.text, row.bag))
            if page and row.symbol and (name := symbols.bare(row.symbol)):
                listing.symbols.append(Symbol(symbols.leaf(name), name, page_key(page), unquote(anchor)))
    except _SHAPE_ERRORS:
        return Listing()
    listing.pages = list(filter(None, pages.values()))
    return listing


def _normal(url: str, root: str) -> str:
    """An index often says `http:` of a site that has since moved to `https:`."""
    try:
        href = parse_url(re.sub(r"^https?:", root.partition("/")[0], url)).href
    except ForageError:
        return ""
    return href if href.startswith(root[:-1]) else ""
