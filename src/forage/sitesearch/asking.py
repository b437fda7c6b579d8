"""One question: read the few pages that it needs, make sure that they are current, and rank their parts."""

import asyncio
import time
from dataclasses import dataclass

from forage.config import sections
from forage.core import ForageError
from forage.core.text import counted
from forage.passages.question import key_words
from forage.sitesearch import symbols
from forage.sitesearch.entries import SURE, Entry, entries_for, pages_titled, symbol_in
from forage.sitesearch.opening import Opened
from forage.sitesearch.ranking import Hit, rank
from forage.store.site_index import Page

# A question stops at the first number of requests. Where no index tells which page has a word, it goes on
# towards the second while no section holds most of the question.
REQUESTS, MOST_REQUESTS = 14, 30
_ANSWERED = 0.75
# Once it is answered, a page with less than this share of the best one's promise is left.
_UNPROMISING = 0.3
_WAVE = 4
_CONTENTS_PAGES = 2
_QUOTED_PAGES = 8
_RECHECK_SECONDS = 4.0
# Of the call's time, this much is kept for ranking and the reply.
_SPARE = 0.15


@dataclass(frozen=True)
class Answer:
    entries: list[Entry]
    hits: list[Hit]

    def pages(self) -> list[Page]:
        return list(
            dict.fromkeys([*(e.page for e in self.entries[:3]), *(hit.page for hit in self.hits[:20])])
        )


async def ask(opened: Opened, question: str) -> Answer:
    call, index = opened.call, opened.site.index
    if not opened.site.is_whole and (await call.offload(index.counts))["unread"]:
        try:
            async with asyncio.timeout(call.remaining() * (1 - _SPARE)):
                await _read_for(opened, question)
        except TimeoutError:
            opened.notes.append("The site is slow, so fewer pages were read than were wanted.")
            await opened.crawl.save()
    answer = await _answer(opened, question)
    if await _recheck(opened, answer.pages()[:_QUOTED_PAGES]):
        answer = await _answer(opened, question)
    if opened.has_crawled and (failures := [f for f in opened.crawl.failures if f[1].kind != "not_found"]):
        opened.notes.append(f"{counted(len(failures), 'page')} could not be read: {failures[0][1].message}")
    return answer


async def _answer(opened: Opened, question: str) -> Answer:
    call = opened.call
    answer = await call.offload(_by_words, opened, question)
    if answer.entries or len(answer.hits) < 2 or not call.config.get("sites", sections.SITE_MODEL):
        return answer
    from forage.sitesearch import meaning

    try:
        model = await meaning.ready(call, call.remaining() / 2)
        async with call.deadline(call.remaining() * 0.7, "The model"):
            hits = await call.offload(meaning.reordered, model, opened.site.index, question, answer.hits)
    except ForageError as error:
        opened.notes.append(f"Ranked by words alone: {error}")
        return answer
    return Answer([], hits)


def _by_words(opened: Opened, question: str) -> Answer:
    index, root, symbol = opened.site.index, opened.site.address, symbol_in(question)
    entries = entries_for(index, symbol, root, opened.within) if symbol else []
    entries = entries or pages_titled(index, question, opened.within)
    return Answer([e for e in entries if e.page.state == "read"], rank(index, question, root, opened.within))


async def _read_for(opened: Opened, question: str) -> None:
    from forage.sitesearch import leads, survey

    call, crawl, index, root = opened.call, opened.crawl, opened.site.index, opened.site.address
    symbol = symbol_in(question)
    await survey.read_further(crawl, [symbols.leaf(symbol)] if symbol else key_words(question))
    spent = crawl.guest.requests
    # Files of an index must not use up what the pages need.
    usual = max(REQUESTS, spent + _WAVE + 2)
    most = usual if await call.offload(index.fact, "full_text") else max(MOST_REQUESTS, usual)

    def next_wave() -> list[Page]:
        if symbol and (entries := entries_for(index, symbol, root, opened.within)) and entries[0].fit >= SURE:
            wanted = {entry.page.key: entry.page for entry in entries[:2] if entry.fit > 0.9 * entries[0].fit}
            return [
                page for page in wanted.values() if page.state == "unread" and not crawl.has_visited(page)
            ]
        # An index may list a type, and leave its members to the type's page.
        owner = ".".join(symbols.segments(symbol)[:-1])
        owners = entries_for(index, owner, root, opened.within)[:2] if owner else []
        if wanted_owners := [
            e.page for e in owners if e.page.state == "unread" and not crawl.has_visited(e.page)
        ]:
            return wanted_owners
        pages = [page for page in index.pages() if page.url.startswith(opened.within)]
        unread = [page for page in pages if page.state == "unread" and not crawl.has_visited(page)]
        if not unread:
            return []
        if symbol and (
            named := [page for page in leads.named_after(pages, symbol, root)[:2] if page in unread]
        ):
            return named
        opened_contents = index.fact("contents", 0)
        is_blind = not index.fact("full_text") and len(unread) > usual - spent
        if is_blind and (contents := leads.contents_pages(unread, root)[: _CONTENTS_PAGES - opened_contents]):
            crawl.changes.facts["contents"] = opened_contents + len(contents)
            return contents
        hits = rank(index, question, root, opened.within)
        answered = not symbol and any(hit.coverage >= _ANSWERED for hit in hits[:3])
        room = (usual if answered else most) - spent
        promise = leads.promise(index, pages, question, root, hits)
        floor = _UNPROMISING * max(promise.values()) if answered else 0.0
        unread = sorted(
            (page for page in unread if promise[page.key] >= floor), key=lambda p: -promise[p.key]
        )
        return unread[: max(0, min(_WAVE, room))]

    while spent < most and not crawl.stopped and (wave := await call.offload(next_wave)):
        call.progress(f"Reading {wave[0].url}")
        before = crawl.guest.requests
        await crawl.visit_all(wave)
        spent += max(len(wave), crawl.guest.requests - before)


async def _recheck(opened: Opened, pages: list[Page]) -> bool:
    """Ask the site about the pages to be quoted that are no longer recent. True if any has changed."""
    call, kind = opened.call, opened.site.record.get("kind")
    recent = time.time() - (0 if kind == "folder" else call.config.get("fetch", sections.REUSE_SECONDS))
    old = [page for page in pages if page.checked < recent]
    if not old or kind == "texts":
        return False
    crawl = opened.crawl
    crawl.uses_validators = await call.offload(opened.site.is_current)
    changed, failed = crawl.changed, len(crawl.failures)
    try:
        async with asyncio.timeout(min(_RECHECK_SECONDS, call.remaining() / 2)):
            await crawl.visit_all(old)
        reached = not any(error.kind != "not_found" for _, error in crawl.failures[failed:])
    except TimeoutError:
        await crawl.save()
        reached = False
    del crawl.failures[failed:]
    if not reached:
        day = time.strftime("%Y-%m-%d", time.gmtime(min(page.checked for page in old)))
        opened.notes.append(f"The site could not be reached: these are copies from {day} or later.")
    return crawl.changed > changed
