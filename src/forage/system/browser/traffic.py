"""A page's requests. The browser has no network, so each is answered here or not at all."""

import asyncio
import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from forage.core import ForageError, Http, Reply
from forage.core.http import TEXT_LIMIT
from forage.system.browser.devtools import DevTools, Message
from forage.system.urls import Url, parse_url

MOST_REQUESTS = 1500
MOST_BYTES = 150 << 20
MOST_NAVIGATIONS = 12
# The bundles of large apps pass the limit for a page.
_SCRIPT_LIMIT = 30 << 20
# What text depends on, and what a browser would call each in `Sec-Fetch-Dest`.
_DESTINATIONS = {
    "Document": "document",
    "Script": "script",
    "Stylesheet": "style",
    "XHR": "empty",
    "Fetch": "empty",
    "Preflight": "empty",
    "Other": "empty",
}
_UNSENT = frozenset({"host", "content-length", "connection", "accept-encoding", "transfer-encoding"})
# The body has been decoded, and the rest would have the browser open connections or send reports.
_UNRETURNED = frozenset(
    {"content-encoding", "content-length", "transfer-encoding", "alt-svc", "link", "nel", "report-to"}
)
# Rules out pop-ups, dialogs, downloads and links that open other programs.
_SANDBOX = {"name": "content-security-policy", "value": "sandbox allow-scripts allow-same-origin allow-forms"}
# The page never says that it has finished with a reply which it does not read.
_SECONDS_TO_TAKE_A_REPLY = 0.5


@dataclass
class Access:
    """`private` may reach what the user's own fetches may, and `public` only the public web.

    `first` is the page's reply, if it has been fetched already. `credentials` go to the page's origin alone.
    """

    private: Http
    public: Http
    first: Reply | None = None
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)


class Traffic:
    def __init__(self, devtools: DevTools, session: str, frame: str, url: Url, access: Access) -> None:
        self.activity = 0
        """Rises whenever a request starts or ends."""
        self.stays = False
        """Set once the page has its content, after which it may not leave."""
        self.outcome: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        """Done when there is nothing to render: the page failed, or went to an error or a file."""
        self.page: Reply | None = None
        self.navigations = 0
        self.failures: dict[str, ForageError] = {}
        self.data: list[Reply] = []
        """What scripts asked for and got, cut to its opening."""
        self._devtools, self._session, self._frame = devtools, session, frame
        self._access = access
        self._http = access.private
        self._home = self._origin = url.origin
        self._first = access.first
        self._requests = self._bytes = 0
        self._answering: dict[asyncio.Task[None], str] = {}
        self._awaited: set[asyncio.Task[None]] = set()
        self._announced: dict[str, float] = {}

    @property
    def is_busy(self) -> bool:
        now = time.monotonic()
        self._announced = {id: until for id, until in self._announced.items() if until > now}
        return bool(self._awaited or self._announced)

    async def rest(self, most: float) -> None:
        """Until the requests under way have been answered, or for `most` seconds."""
        if self._awaited:
            await asyncio.wait(self._awaited, timeout=most)

    def stop_waiting(self) -> list[str]:
        """The addresses that have not answered. The page still gets their replies, if they come."""
        late = [self._answering[task] for task in self._awaited]
        self._awaited.clear()
        return late

    def hear(self, event: str, params: Message) -> None:
        # The page announces a request in order with its other messages, and before it is paused.
        if event == "Network.requestWillBeSent":
            if params.get("type") in _DESTINATIONS and params["request"]["url"].startswith("http"):
                self._expect(params["requestId"])
        elif event in ("Network.loadingFinished", "Network.loadingFailed"):
            if self._announced.pop(params["requestId"], None):
                self.activity += 1
        elif event == "Fetch.requestPaused":
            self._start(params)

    def close(self) -> None:
        for task in self._answering:
            task.cancel()
        if self.outcome.done():
            self.outcome.exception()

    def fail(self, error: Exception) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(error)

    def _expect(self, id: str) -> None:
        self.activity += 1
        self._announced[id] = time.monotonic() + _SECONDS_TO_TAKE_A_REPLY

    def _refuse(self, paused: Message, reason: str = "BlockedByClient") -> None:
        self._devtools.post(
            "Fetch.failRequest", self._session, requestId=paused["requestId"], errorReason=reason
        )

    def _start(self, paused: Message) -> None:
        request = paused["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        is_unneeded = (
            paused["resourceType"] not in _DESTINATIONS
            or "prefetch" in headers.get("sec-purpose", headers.get("purpose", ""))
            or headers.get("accept", "").startswith(("text/event-stream", "image/"))
        )
        if is_unneeded:
            self._refuse(paused)
            return
        task = asyncio.ensure_future(self._answer(paused))
        self._answering[task] = request["url"]
        self._awaited.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        del self._answering[task]
        self._awaited.discard(task)
        self.activity += 1
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.fail(error)

    async def _answer(self, paused: Message) -> None:
        is_document = paused["resourceType"] == "Document"
        is_page = is_document and paused["frameId"] == self._frame
        try:
            url = parse_url(paused["request"]["url"])
            if (is_page and self.stays) or (is_document and not is_page and url.origin != self._origin):
                # Another site's frame is an advertisement, an embed or a challenge, and is not read.
                self._refuse(paused, "Aborted")
                return
            reply = await (self._navigate(url, paused) if is_page else self._fetch(url, paused))
        except ForageError as error:
            if is_page:
                raise
            self.failures.setdefault(paused["request"]["url"], error)
            self._refuse(paused)
            return
        if self.outcome.done():
            return
        if paused.get("networkId") in self._announced or paused["resourceType"] == "Script":
            self._expect(paused.get("networkId", ""))
        headers = [
            {"name": name, "value": value}
            for name, values in reply.headers.items()
            if name not in _UNRETURNED and name.isascii() and name.replace("-", "").isalnum()
            for value in values.split("\n")
            if value.isprintable()
        ]
        self._devtools.post(
            "Fetch.fulfillRequest",
            self._session,
            requestId=paused["requestId"],
            responseCode=reply.status,
            responsePhrase="OK" if reply.status == 200 else "Status",
            responseHeaders=[*headers, _SANDBOX] if is_document else headers,
            body=reply.body,
        )

    async def _navigate(self, url: Url, paused: Message) -> Reply:
        self.navigations += 1
        if self.navigations > MOST_NAVIGATIONS:
            raise ForageError(
                "bad_reply",
                f"The page reloaded or forwarded more than {MOST_NAVIGATIONS} times.",
                "It is in a redirect loop, or needs a login. Try another source.",
            )
        first, self._first = self._first, None
        if first and "html" not in first.media_type:
            # Its content says that it is a page. By its label, the browser would download it.
            first = replace(first, headers={**first.headers, "content-type": "text/html"})
        reply = first or await self._fetch(url, paused)
        if not reply.is_private:
            self._http = self._access.public
        if 300 <= reply.status < 400 and "location" in reply.headers:
            return reply
        self._origin, self.page = url.origin, reply
        is_markup = "html" in reply.media_type or not reply.media_type
        if not (is_markup and 200 <= reply.status < 300) and not self.outcome.done():
            self.outcome.set_result(reply)
        return reply

    async def _fetch(self, url: Url, paused: Message) -> Reply:
        request, kind = paused["request"], paused["resourceType"]
        self._requests += 1
        if self._requests > MOST_REQUESTS or self._bytes > MOST_BYTES:
            error = ForageError(
                "too_large",
                f"The page made over {MOST_REQUESTS:,} requests or loaded over {MOST_BYTES >> 20} MiB.",
                "Look for a lighter version of it.",
            )
            self.fail(error)
            raise error
        headers = {
            name.lower(): text for name, text in request["headers"].items() if name.lower() not in _UNSENT
        }
        if kind != "Document":
            headers["sec-fetch-dest"] = _DESTINATIONS[kind]
            headers["sec-fetch-mode"] = (
                "cors" if "origin" in headers or kind in ("XHR", "Fetch") else "no-cors"
            )
            headers["sec-fetch-site"] = "same-origin" if url.origin == self._origin else "cross-site"
        if url.origin == self._home == self._origin:
            headers |= {name.lower(): value for name, value in self._access.credentials.items()}
        body = b"".join(
            base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())
        )
        reply = await self._http.request(
            request["method"],
            url.href,
            headers=headers,
            body=body or None,
            browser=True,
            redirects=False,
            any_status=True,
            max_bytes=_SCRIPT_LIMIT if kind == "Script" else TEXT_LIMIT,
            on_chunk=self._count,
        )
        if reply.status >= 400 and kind in ("Script", "XHR", "Fetch"):
            self.failures.setdefault(url.href, ForageError("bad_reply", f"HTTP {reply.status}."))
        elif reply.status == 200 and kind in ("XHR", "Fetch") and request["method"] == "GET":
            self.data.append(Reply(200, reply.headers, reply.body[:4096], reply.url))
        return reply

    def _count(self, chunk: bytes) -> None:
        self._bytes += len(chunk)
        if self._bytes > MOST_BYTES:
            raise ForageError("too_large", f"The page loaded over {MOST_BYTES >> 20} MiB.")
