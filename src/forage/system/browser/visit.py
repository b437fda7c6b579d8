"""Reading a page: waiting until it is ready, opening what it keeps shut, and taking its markup."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Any

from forage.core import ForageError
from forage.core.http import TEXT_LIMIT
from forage.core.rendering import Rendered
from forage.system.browser.devtools import Refusal
from forage.system.browser.tab import Tab
from forage.system.browser.traffic import Access, Traffic
from forage.system.urls import Url, parse_url

# Characters outside the landmarks: fewer than the first is an empty page, and the second a full one.
_SOME_TEXT, _ENOUGH_TEXT = 30, 400
# How long nothing must have happened, on a page that looks finished and on one that does not.
_QUIET, _QUIET_WHEN_UNFINISHED = 0.04, 1.5
# How long a request may hang, on a full page and on a thin one. An empty page waits to the end.
_PATIENCE, _PATIENCE_WHEN_THIN = 3.0, 8.0
# How long a page that has its text may go on changing it.
_RESTLESS = 6.0
# How far the page's clock is put forward, in ms: after loading, after an action, and while it is empty.
_HORIZON, _ACTION_HORIZON, _LAST_HORIZON = 5000, 2000, 30_000
_MOST_IDLE_TIMERS = 60
_GAPS = {
    "scroll": "The page loads more as it is scrolled, and only the start of that is here.",
    "tabs": "Some of the page's tabs or sections were not opened.",
    "editor": "A code editor on the page gave only the lines that it had in view.",
    "changing": "The page was still changing when it was read.",
    "time": "Time ran out before all of the page was scrolled and opened.",
}


@dataclass(frozen=True)
class _Look:
    news: int
    size: int
    loading: bool
    working: bool
    timer_due: bool = False

    @property
    def has_content(self) -> bool:
        return self.size >= _SOME_TEXT and not self.loading


async def read(tab: Tab, url: Url, access: Access, seconds: float) -> Rendered:
    """Gives what there is shortly before `seconds` have passed, unless the page never rests."""
    traffic = tab.serve(url, access)
    reading = asyncio.ensure_future(_Visit(tab, traffic, seconds).read(url))
    try:
        either: list[asyncio.Future[Any]] = [reading, traffic.outcome]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return Rendered(traffic.outcome.result()) if traffic.outcome.done() else reading.result()
    finally:
        if not reading.cancel() and not reading.cancelled():
            reading.exception()


class _Visit:
    def __init__(self, tab: Tab, traffic: Traffic, seconds: float) -> None:
        self._tab, self._traffic = tab, traffic
        self._ends = time.monotonic() + seconds - min(2.0, seconds / 4)
        self._gaps: set[str] = set()
        self._late: list[str] = []
        self._seen = _Look(0, 0, loading=False, working=True)
        self._activity = 0

    async def read(self, url: Url) -> Rendered:
        await self._tab.visit(url)
        while True:
            try:
                return await self._read_document()
            except Refusal:
                await asyncio.sleep(_QUIET)  # It has gone on to another page.

    async def _read_document(self) -> Rendered:
        traffic = self._traffic
        await self._settle(is_first=True)
        traffic.stays = True
        while how := await self._tab.call("explore"):
            if self._is_late():
                self._gaps.add("time")
                break
            await self._settle(is_glance=how == "glance")
        taken = await self._tab.call("read", TEXT_LIMIT)
        if taken["html"] is None:
            raise ForageError(
                "too_large", "The rendered page is over the limit of 10 MiB.", "Look for a smaller page."
            )
        assert traffic.page is not None, "a page that was not served cannot have been read"
        address = parse_url(taken["url"])
        if address.origin != parse_url(traffic.page.url).origin:
            raise ForageError("bad_reply", "The browser refused to show the page.", "Try `mode: raw`.")
        page = replace(
            traffic.page,
            headers={"content-type": "text/html; charset=utf-8"},
            body=taken["html"].encode(errors="replace"),
            url=address.href,
            fragment=address.fragment,
        )
        gaps = self._gaps | set(taken["gaps"])
        late = {url: ForageError("timeout", "It had not answered.") for url in self._late}
        return Rendered(
            page,
            gaps=tuple(words for gap, words in _GAPS.items() if gap in gaps),
            failures=traffic.failures | late,
            data=tuple(traffic.data),
            is_loading=self._seen.loading,
        )

    def _is_late(self) -> bool:
        return time.monotonic() > self._ends

    async def _look(self) -> bool:
        """Whether anything has happened since the last look."""
        before = (self._seen.news, self._activity)
        self._seen = _Look(**await self._tab.call("look"))
        self._activity = self._traffic.activity
        return before != (self._seen.news, self._activity)

    async def _settle(self, *, is_first: bool = False, is_glance: bool = False) -> None:
        """Until the text has stopped changing, no request is pending and no timer is about to fire.

        After a glance's action, one frame in which nothing happens is enough.
        """
        traffic = self._traffic
        was_loading = self._seen.loading
        changed = time.monotonic()
        restless_since = None
        idle_timers = 0
        while not self._is_late():
            news = self._seen.news
            if has_changed := await self._look():
                changed = time.monotonic()
                idle_timers *= news == self._seen.news
            seen, now = self._seen, time.monotonic()
            quiet = now - changed
            restless_since = (restless_since or now) if seen.has_content else None
            if (
                restless_since
                and quiet < _QUIET
                and now - restless_since > _RESTLESS
                and seen.size >= _ENOUGH_TEXT
            ):
                self._gaps.add("changing")
                return
            if traffic.is_busy:
                if seen.has_content and quiet > (
                    _PATIENCE if seen.size >= _ENOUGH_TEXT else _PATIENCE_WHEN_THIN
                ):
                    self._late += traffic.stop_waiting()
                await traffic.rest(0.1)
                continue
            may_wait = quiet < _QUIET_WHEN_UNFINISHED
            is_soon = quiet < _QUIET and (has_changed or seen.timer_due or not is_glance)
            if is_soon or (is_first and seen.working and may_wait):
                continue
            # Its timers may still forward a page that says little, but not one that has been read.
            traffic.stays |= seen.size >= _ENOUGH_TEXT and seen.has_content
            is_unfinished = not seen.has_content if is_first else seen.loading and not was_loading
            horizon = _HORIZON if is_first else _ACTION_HORIZON
            if is_unfinished and not may_wait:
                horizon = _LAST_HORIZON
            most = _MOST_IDLE_TIMERS * (10 if is_unfinished else 1)
            fired = await self._run_timers(horizon, most - idle_timers)
            idle_timers += fired
            if not fired and not (is_unfinished and may_wait):
                return
        self._late += traffic.stop_waiting()

    async def _run_timers(self, horizon: int, most: int) -> int:
        """Runs the page's timers early, until one of them does something. Gives how many ran."""
        for count in range(most):
            news = await self._tab.call("skipAhead", horizon)
            if news is None:
                return count
            if news != self._seen.news or self._traffic.activity != self._activity:
                return count + 1
        return max(0, most)
