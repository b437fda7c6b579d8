"""Progress on stderr, for work that is slow enough to wonder about."""

import asyncio
import re
import sys
from typing import TYPE_CHECKING

from forage.core.text import one_line
from forage.faces.cli import output

if TYPE_CHECKING:
    from rich.status import Status

_SPINNER_AFTER = 0.4
# A program that captures stderr pays for each line, so it gets them later.
_LINES_AFTER = 2.0
_COUNTS_EVERY = 5.0


class Progress:
    """A spinner on a terminal, plain lines elsewhere. Quick work shows nothing."""

    def __init__(self, doing: str) -> None:
        self._text = doing
        self._shown = False
        self._printed = ("", 0.0)
        self._stopped = False
        self._spinner: Status | None = None
        self._loop = asyncio.get_running_loop()
        self._spins = output.is_coloured(sys.stderr)
        self._timer = self._loop.call_later(_SPINNER_AFTER if self._spins else _LINES_AFTER, self._show)

    def report(self, text: str) -> None:
        """May be called from any thread."""
        self._loop.call_soon_threadsafe(self._update, one_line(text))

    def stop(self) -> None:
        self._stopped = True
        self._timer.cancel()
        if self._spinner:
            self._spinner.stop()

    def _update(self, text: str) -> None:
        changed, self._text = text != self._text, text
        if changed and self._shown and not self._stopped:
            self._show()

    def _show(self) -> None:
        self._shown = True
        if not self._spins:
            doing, now = re.sub(r": [\d,]+ of [\d,]+ \w+$", "", self._text), self._loop.time()
            if doing != self._printed[0] or now - self._printed[1] > _COUNTS_EVERY:
                self._printed = doing, now
                output.note(self._text)
            return
        from forage.faces.cli import terminal

        self._spinner = self._spinner or terminal.spinner(self._text)
        terminal.relabel(self._spinner, self._text)
