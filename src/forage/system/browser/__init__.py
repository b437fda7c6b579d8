"""An installed Chromium, driven over its DevTools pipe. It has no network: `traffic` answers its requests."""

import asyncio

from forage.core import ForageError, one_line
from forage.core.rendering import Rendered
from forage.system.browser import memory, visit
from forage.system.browser.devtools import Disconnected, Refusal
from forage.system.browser.launch import Process
from forage.system.browser.tab import Tab
from forage.system.browser.traffic import Access
from forage.system.urls import Url

__all__ = ["Access", "Browser"]

IDLE_SECONDS = 60.0
PAGES_AT_ONCE = 4


class _Running:
    """A browser's process, and a tab that is kept ready: opening one takes as long as most pages do."""

    def __init__(self, program: str) -> None:
        self.process = Process(program)
        self.pages = 0
        self.has_answered = False
        self._spare: asyncio.Task[Tab] | None = None

    async def tab(self) -> Tab:
        spare, self._spare = self._spare, None
        tab = await (spare or Tab.open(self.process.devtools))
        self.has_answered = True
        return await Tab.open(self.process.devtools) if tab.has_crashed else tab

    def prepare(self) -> None:
        if self._spare is None:
            self._spare = asyncio.ensure_future(Tab.open(self.process.devtools))
            self._spare.add_done_callback(lambda opening: opening.cancelled() or opening.exception())

    def close(self) -> None:
        if self._spare:
            self._spare.cancel()
        self.process.close()


class Browser:
    """Starts with the first page and ends when idle. Belongs to one event loop."""

    def __init__(self) -> None:
        self._current: _Running | None = None
        self._all: set[_Running] = set()
        self._turns = asyncio.Semaphore(PAGES_AT_ONCE)
        self._idle: asyncio.TimerHandle | None = None

    async def render(self, program: str, url: Url, access: Access, seconds: float) -> Rendered:
        try:
            async with asyncio.timeout(seconds) as limit, self._turns:
                left = (limit.when() or 0) - asyncio.get_running_loop().time()
                return await self._render(self._running(program), url, access, left)
        except TimeoutError:
            raise ForageError(
                "timeout",
                f"The browser was stopped after {seconds:.3g} s: the page's scripts had not come to rest.",
                "Try `mode: raw` for its source, or the user can raise `fetch.timeout`.",
            ) from None

    def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._current = None
        while self._all:
            self._all.pop().close()

    def _running(self, program: str) -> _Running:
        if self._idle:
            self._idle.cancel()
        current = self._current
        if current is None or current.process.program != program or not current.process.devtools.is_open:
            current = self._current = _Running(program)
            self._all.add(current)
            self._end_unused()
        return current

    def _end_unused(self) -> None:
        for running in [
            running for running in self._all if running is not self._current and not running.pages
        ]:
            self._all.remove(running)
            running.close()

    async def _render(self, running: _Running, url: Url, access: Access, seconds: float) -> Rendered:
        running.pages += 1
        watch = asyncio.ensure_future(memory.enforce(running.process))
        tab, is_sound = None, False
        try:
            tab = await running.tab()
            rendered = await visit.read(tab, url, access, seconds)
            is_sound = True
            return rendered
        except ForageError:
            is_sound = tab is not None and not tab.has_crashed
            raise
        except (Disconnected, Refusal):
            raise _ended(running) from None
        finally:
            watch.cancel()
            running.pages -= 1
            if tab:
                tab.close()
            # A page that was stopped may have left the browser in any state, so the next gets a new one.
            if not is_sound and running is self._current:
                self._current = None
            self._end_unused()
            if running is self._current:
                running.prepare()
                if not running.pages:
                    self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._rest)

    def _rest(self) -> None:
        self._current = None
        self._end_unused()


def _ended(running: _Running) -> ForageError:
    if running.has_answered:
        return ForageError("transient", "The browser ended while it was reading the page.", "Try again.")
    said = one_line(running.process.last_words(), 200)
    return ForageError(
        "missing_tool",
        f"The browser ({running.process.program}) did not start" + (f": {said!r}." if said else "."),
        "Check that it runs, or name another in `programs.chromium`.",
    )
