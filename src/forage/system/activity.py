"""A short log of requests, for the activity panel."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from forage.core import ForageError, one_line

_KEPT = 50


@dataclass
class Entry:
    """`started` is epoch seconds. While the request runs, `seconds` is None.

    `outcome` is an HTTP status, an error kind or "cancelled". `target` has no query, which may be private.
    """

    service: str
    method: str
    target: str
    started: float
    seconds: float | None = None
    outcome: str = ""


class Activity:
    def __init__(self) -> None:
        self.entries: deque[Entry] = deque(maxlen=_KEPT)
        self.headroom: dict[str, str] = {}
        """By service, what its rate-limit headers last said, such as "49/50"."""

    @contextmanager
    def track(self, service: str, method: str, url: str) -> Iterator[Entry]:
        entry = Entry(service, method, one_line(url.partition("://")[2].partition("?")[0], 120), time.time())
        self.entries.append(entry)
        try:
            yield entry
        except ForageError as error:
            entry.outcome = error.kind
            raise
        finally:
            entry.outcome = entry.outcome or "cancelled"
            entry.seconds = time.time() - entry.started

    def note_limits(self, service: str, headers: Mapping[str, str]) -> None:
        for suffix in ("", "-requests"):
            # Brave lists a value for each window, the shortest first.
            left, limit = (
                one_line(headers.get(f"x-ratelimit-{part}{suffix}", "").partition(",")[0], 12)
                for part in ("remaining", "limit")
            )
            if left:
                self.headroom[service] = f"{left}/{limit}" if limit else left
