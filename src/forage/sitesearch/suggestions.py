"""The real pages nearest to an address that does not exist."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from difflib import SequenceMatcher
from urllib.parse import unquote

from forage.core import ForageError
from forage.core.urls import page_key
from forage.passages.words import root as stem
from forage.runtime.call import Call
from forage.sitesearch import indexes, survey
from forage.sitesearch.guest import Guest
from forage.sitesearch.indexes import Front
from forage.sitesearch.scope import folder_of
from forage.system.urls import parse_url

_SECONDS = 4.0
_REMEMBERED_SECONDS = 600
_REMEMBERED_SITES = 16
_FOLDERS_UP = 3
_SUGGESTED = 3
_LIKENESS = 0.6
_COMPARED = 300


async def nearest_pages(call: Call, url: str) -> list[str]:
    """From a stored site, or else from an index that the site publishes. Never fails."""
    with suppress(ForageError, TimeoutError):
        async with asyncio.timeout(min(_SECONDS, call.remaining() / 2)):
            pages = await call.offload(_stored, call, url) or await _published(call, url)
            return await call.offload(nearest, url, pages)
    return []


def nearest(url: str, pages: Iterable[str]) -> list[str]:
    """The page's own name counts most: folders are what a model guesses wrong, and what a site moves."""
    folder, name = _split(url)
    grams = {name[at : at + 3] for at in range(max(1, len(name) - 2))}
    known = {page: _split(page) for page in pages if page != url}

    def roughly(page: str) -> tuple[float, bool]:
        shared = sum(gram in known[page][1] for gram in grams)
        return shared / (len(grams) + len(known[page][1])), known[page][0] == folder

    def likeness(page: str) -> float:
        its_folder, its_name = known[page]
        named = SequenceMatcher(None, name, its_name).ratio()
        if set(name.split()) <= set(its_name.split()) or set(its_name.split()) <= set(name.split()):
            named = max(named, 0.7)
        return named * (0.75 + 0.25 * SequenceMatcher(None, folder, its_folder).ratio())

    scores = {page: likeness(page) for page in sorted(known, key=roughly, reverse=True)[:_COMPARED]}
    floor = max(_LIKENESS, 0.8 * max(scores.values(), default=0))
    return sorted((page for page in scores if scores[page] >= floor), key=lambda p: -scores[p])[:_SUGGESTED]


def _split(url: str) -> tuple[str, str]:
    path = unquote(page_key(url.partition("?")[0])).split("/", 3)[-1].lower()[-300:]
    folder, _, name = path.removesuffix("/").rpartition("/")
    return folder, " ".join(map(stem, re.findall(r"[^\W_]+", name))) or "index"


def _stored(call: Call, url: str) -> list[str]:
    holders = (site for site in call.store.sites() if url.startswith(site.address))
    if (site := max(holders, key=lambda site: len(site.address), default=None)) is None:
        return []
    with closing(site):
        return [page.url for page in site.index.pages() if page.state != "skipped"]


async def _published(call: Call, url: str) -> list[str]:
    remembered: dict[str, tuple[float, list[str]]] = call.shared.memory["sites"].setdefault("listed", {})
    folder = folder_of(url.removesuffix("/")) if url.count("/") > 3 else folder_of(url)
    if time.monotonic() > remembered.get(folder, (0.0, []))[0]:
        if len(remembered) >= _REMEMBERED_SITES:
            remembered.clear()
        remembered[folder] = time.monotonic() + _REMEMBERED_SECONDS, await _listed(call, folder)
    return remembered[folder][1]


async def _listed(call: Call, folder: str) -> list[str]:
    guest, address = Guest(call.context("fetch")), parse_url(folder)
    root, catalog = f"{address.origin}/", indexes.catalog()
    front = Front(root, "", root, tuple((await guest.rules(address)).sitemaps))
    # The nearest page that shows which generator made the site.
    for _ in range(_FOLDERS_UP):
        with suppress(ForageError, ValueError):
            reply = await guest.get(folder, follows=lambda url: url.startswith(root))
            page = front._replace(url=reply.url, source=reply.text)
            if reply.status == 200 and any(
                each.locate(page) for each in catalog.values() if not each.general
            ):
                front = page
                break
        if folder == root:
            break
        folder = folder_of(folder[:-1])
    # The smallest first: an index of the full text can be many megabytes.
    for id in sorted(catalog, key=lambda id: (catalog[id].general, catalog[id].full_text)):
        if pages := (await survey.read_index(call, guest, id, front)).pages:
            return pages
    return []
