"""From a site as it was named to its folder in the store, surveyed and ready to be read."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from forage.core import ForageError
from forage.core.urls import page_key
from forage.runtime.call import Call
from forage.sitesearch import scope
from forage.store.site_index import Damaged, Page
from forage.store.sites import Site
from forage.system.urls import parse_url

if TYPE_CHECKING:
    from forage.sitesearch.crawl import Crawl
    from forage.sitesearch.origins import Place
    from forage.sitesearch.visiting import Visitor

# After this long a name may mean another version, and an index may list other pages.
_SETTLED_SECONDS = 86_400


@dataclass
class Opened:
    """`within` is the folder that was asked for, when that is only a part of a kept site."""

    call: Call
    site: Site
    keeping: bool = False
    within: str = ""
    notes: list[str] = field(default_factory=list)
    missing: ForageError | None = None
    visitor: "Visitor | None" = None

    @cached_property
    def crawl(self) -> "Crawl":
        """A question that the store answers loads neither the HTTP client nor the parser."""
        from forage.sitesearch.crawl import Crawl
        from forage.sitesearch.visiting import Visitor

        visitor = self.visitor or Visitor(self.call, keeping=self.keeping)
        return Crawl(self.call, self.site, visitor, labelled=not self.keeping)

    @property
    def has_crawled(self) -> bool:
        return "crawl" in vars(self)


@asynccontextmanager
async def opened(call: Call, name: str, *, keeping: bool = False) -> AsyncIterator[Opened]:
    """`name` is a normal address or a package. Questions to one name take turns, to share their reading."""
    turns: dict[str, asyncio.Lock] = call.shared.memory["sites"].setdefault("turns", {})
    async with asyncio.Lock() if keeping else turns.setdefault(name, asyncio.Lock()):
        found = await _find(call, name, keeping)
        try:
            yield found
        except Damaged:
            await call.offload(found.site.forget_pages)
            raise
        finally:
            try:
                if found.has_crawled and found.site.path.exists():
                    await found.crawl.save()
            finally:
                found.site.close()


def known_site(call: Call, name: str) -> tuple[Site, str] | None:
    """The stored site that answers for `name`, and the folder of it that is meant. Blocks."""
    sites = sorted(call.store.sites(), key=lambda site: (not site.kept, -len(site.address)))
    for site in sites:
        if name in site.names or site.address in (name, f"{name}/"):
            return site, ""
        own = tuple(site.record.get("own", ()))
        if site.kept and name.startswith(site.address) and scope.Scope(site.address, own).holds(name):
            is_folder = scope.may_be_folder(name) and site.index.readings_under(f"{name}/")
            folder = f"{name}/" if is_folder else scope.folder_of(name)
            if site.index.readings_under(folder):
                return site, "" if folder == site.address else folder
            site.close()
    return None


async def _find(call: Call, name: str, keeping: bool) -> Opened:
    stored = None
    if known := await call.offload(known_site, call, name):
        site, within = known
        if site.address.startswith("http"):
            call.guard.check_domain(parse_url(site.address).host)
        settled = site.names.get(name, {})
        stored = Opened(call, site, keeping, within, list(settled.get("notes", ())))
        surveyed = await call.offload(_surveyed, site)
        recent = time.time() - min(surveyed, settled.get("time", surveyed)) < _SETTLED_SECONDS
        if surveyed and not keeping and (site.kept or recent):
            site.mark_used()
            return stored
        site.close()
        stored = stored if surveyed and not keeping else None
    try:
        return await _settle(call, name, keeping)
    except ForageError as error:
        if stored is None or error.kind == "refused":
            raise
        stored.notes.append(f"These are stored pages: the site could not be asked. {error.message}")
        return stored


def _surveyed(site: Site) -> float:
    try:
        return float(site.index.fact("surveyed", 0.0))
    except Damaged:
        site.forget_pages()
        return 0.0


async def _settle(call: Call, name: str, keeping: bool) -> Opened:
    from forage.sitesearch import packages, survey
    from forage.sitesearch.visiting import Visitor

    visitor = Visitor(call, keeping=keeping)
    place = await packages.resolve(call, visitor.guest, name)
    entrance = await survey.enter(call, visitor, place) if place.kind == "web" else None
    address = entrance.root if entrance else place.address
    site = call.store.site(address)
    missing = entrance.missing if entrance else None
    is_new = not site.address
    found = Opened(call, site, keeping, "", list(place.notes), missing, visitor)
    try:
        await call.offload(
            site.describe,
            address=address,
            kind=place.kind,
            own=entrance.own if entrance else (),
            queries=not place.whole,
            first=site.record.get("first") or (page_key(entrance.reply.url) if entrance else ""),
            names=site.names | {name: {"time": time.time(), "notes": place.notes}},
        )
        surveyed = await call.offload(_surveyed, site)
        if not surveyed and site.is_whole:
            await call.offload(site.describe, whole=False)
        if keeping or not (surveyed and (site.kept or time.time() - surveyed < _SETTLED_SECONDS)):
            found.crawl.uses_validators = await call.offload(site.is_current)
            await (
                survey.survey(found.crawl, entrance, thorough=keeping) if entrance else _list(found, place)
            )
        counts = await call.offload(site.index.counts)
        if not (counts["read"] or counts["unread"]):
            raise _empty(found, entrance.digest.failure if entrance else None)
    except BaseException:
        site.close()
        with suppress(ForageError):
            if is_new:
                site.remove()
        raise
    return found


async def _list(found: Opened, place: "Place") -> None:
    from forage.sitesearch import origins, repositories

    crawl, call = found.crawl, found.call
    if place.kind == "folder":
        urls = await call.offload(origins.local_files, place.address)
    elif place.kind == "repository":
        urls = await repositories.pages(call.context(repositories.SECTION), place.address)
    else:
        urls = []
    own = scope.own_editions(place.address, urls, every=place.kind == "folder")
    await call.offload(found.site.describe, own=own)
    crawl.scope = replace(crawl.scope, own=own)
    for url in urls:
        crawl.add(url)
    for url, reply in place.texts.items():
        page = await call.offload(found.site.index.page, page_key(url)) or Page(page_key(url), url)
        crawl.record(page, await crawl.digest(reply), {})
    crawl.changes.facts["surveyed"] = time.time()
    await crawl.save()


def _empty(found: Opened, failure: ForageError | None) -> ForageError:
    nothing = ForageError(
        "not_found", f"No page was found in {found.site.address}.", "Give the folder that holds the pages."
    )
    return found.missing or failure or nothing
