"""Requests as a good guest makes them: by `robots.txt`, a few at a time, and waiting when told to."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from protego import Protego

from forage.core import Context, ForageError, Reply
from forage.core.http import TEXT_LIMIT
from forage.system.statuses import status_error
from forage.system.urls import Url, parse_url

IN_FLIGHT = 4
AGENT = "forage"
_ACCEPT = "text/html, text/markdown;q=0.9, */*;q=0.5"
_REDIRECTS = 6
_ROBOTS_BYTES = 500 << 10
_ROBOTS_SECONDS = 3600
_REQUEST_SECONDS = 30.0
_ATTEMPTS = 3
_LONGEST_WAIT = 300.0


class Elsewhere(ForageError):
    """A redirect led to `url`, which the caller did not want followed."""

    def __init__(self, url: str) -> None:
        super().__init__("bad_reply", f"It redirects to {url}.")
        self.url = url


@dataclass
class _Host:
    """Shared by all the calls of a process."""

    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(IN_FLIGHT))
    asking_rules: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: dict[str, tuple[Protego, float]] = field(default_factory=dict)
    quiet_until: float = 0.0


class Guest:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.requests = 0
        self.bytes = 0

    async def get(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        follows: Callable[[str], bool] = lambda url: True,
        max_bytes: int | Callable[[Mapping[str, str], bytes], int] = TEXT_LIMIT,
        by_rules: bool = True,
    ) -> Reply:
        """A reply of any status. Each hop of a redirect is a request under the rules."""
        address = parse_url(url)
        credentials, seen = await self._ctx.credentials(url), {address.href}
        for _hop in range(_REDIRECTS + 1):
            delay = await self._permitted(address) if by_rules else 0.0
            reply = await self._patiently(address, {**credentials, **(headers or {})}, max_bytes, delay)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            target = parse_url(reply.headers["location"], address.href)
            if target.href in seen:
                break
            if not follows(target.href):
                raise Elsewhere(target.href)
            credentials = credentials if target.origin == address.origin else {}
            address = target
            seen.add(target.href)
        raise ForageError(
            "bad_reply", f"{url} is in a redirect loop.", "It may need a login. Try another address."
        )

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """For a request to `url` that another reader makes."""
        address = parse_url(url)
        async with self._turn(address, await self._permitted(address)):
            yield

    @asynccontextmanager
    async def _turn(self, url: Url, delay: float) -> AsyncIterator[None]:
        host = self._host(url)
        async with host.slots:
            await self._wait_for(host, url)
            host.quiet_until = time.monotonic() + delay
            self.requests += 1
            yield

    async def _permitted(self, url: Url) -> float:
        """Returns the pause that the site wants between requests."""
        rules = await self.rules(url)
        if not rules.can_fetch(url.href, AGENT):
            raise ForageError(
                "blocked",
                f"The robots.txt of {url.host} asks crawlers to leave {url.href} alone.",
                "Fetch the pages that you need one by one, or search the web with `domains`.",
            )
        return rules.crawl_delay(AGENT) or 0.0

    async def rules(self, url: Url) -> Protego:
        host = self._host(url)
        async with host.asking_rules:
            rules, expires = host.rules.get(url.origin, (None, 0.0))
            if rules is None or time.monotonic() > expires:
                rules = await self._read_rules(url)
                host.rules[url.origin] = rules, time.monotonic() + _ROBOTS_SECONDS
        return rules

    async def _read_rules(self, url: Url) -> Protego:
        """As RFC 9309 has it: no file allows everything, and a server in trouble allows nothing."""
        try:
            reply = await self.get(f"{url.origin}/robots.txt", by_rules=False)
        except ForageError as error:
            if error.kind not in ("bad_reply", "too_large"):
                raise
            return Protego.parse("")
        if reply.status >= 500 or reply.status == 429:
            failed = status_error(reply, credential="", is_api=False)
            message = f"{failed.message} Its robots.txt could not be read, so it was left alone."
            raise ForageError(failed.kind, message, failed.hint, failed.retry_after)
        return Protego.parse(reply.text[:_ROBOTS_BYTES] if reply.status == 200 else "")

    def _host(self, url: Url) -> _Host:
        hosts: dict[str, _Host] = self._ctx.memory.setdefault("hosts", {})
        return hosts.get(url.host) or hosts.setdefault(url.host, _Host())

    async def _patiently(
        self,
        url: Url,
        headers: Mapping[str, str],
        max_bytes: int | Callable[[Mapping[str, str], bytes], int],
        delay: float,
    ) -> Reply:
        host = self._host(url)
        for attempt in range(_ATTEMPTS):
            async with self._turn(url, delay):
                reply = await self._ctx.http.get(
                    url.href,
                    headers={"Accept": _ACCEPT, **headers},
                    redirects=False,
                    any_status=True,
                    max_bytes=max_bytes,
                    timeout=_REQUEST_SECONDS,
                )
                self.bytes += len(reply.body)
                wait = reply.retry_after
                if reply.status != 429 and not (reply.status == 503 and wait is not None):
                    break
                wait = 2.0**attempt if wait is None else wait
                host.quiet_until = max(host.quiet_until, time.monotonic() + wait)
        return reply

    async def _wait_for(self, host: _Host, url: Url) -> None:
        while (wait := host.quiet_until - time.monotonic()) > 0:
            if wait > min(_LONGEST_WAIT, self._ctx.remaining()):
                raise ForageError(
                    "quota", f"{url.host} asks for a pause of {wait:.0f} s.", "Try again after it.", wait
                )
            await asyncio.sleep(wait)
