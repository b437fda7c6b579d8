"""HTTP as backends and readers see it."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypedDict, TypeVar, Unpack

from forage.core.errors import ForageError

T = TypeVar("T")
Params = Mapping[str, str | int] | Sequence[tuple[str, str | int]]
TEXT_LIMIT = 10 << 20

_SHAPE_ERRORS = (KeyError, IndexError, TypeError, ValueError, AttributeError, RecursionError, OverflowError)


@dataclass(frozen=True)
class Reply:
    """A whole reply. Header names are lower case; `service` names the sender in messages.

    Several `set-cookie` headers are joined by newlines. `is_private` says that it came from an address that
    `network.allow_private` opened.
    """

    status: int
    headers: Mapping[str, str]
    body: bytes = field(repr=False)
    url: str
    service: str = "The server"
    fragment: str = ""
    is_private: bool = False

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", errors="replace")

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value):
            return float(value)
        from email.utils import mktime_tz, parsedate_tz

        try:
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time()) if date else None
        except (ValueError, OverflowError):
            return None

    def json_or_none(self) -> Any:
        """The body as JSON, or None: for error bodies, which may be anything."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    def events(self) -> Iterator[str]:
        """The data of each server-sent event."""
        data: list[str] = []
        # Not splitlines(): it also cuts at U+2028, which JSON may hold raw.
        for line in [*re.split(r"\r\n|\r|\n", self.text), ""]:
            if line.startswith("data:"):
                data.append(line[5:].removeprefix(" "))
            elif not line and data:
                yield "\n".join(data)
                data = []

    def parse(self, parse: "Callable[[Reply], T]") -> T:
        """Run a parser that indexes required fields directly; a shape mismatch becomes `bad_reply`."""
        try:
            return parse(self)
        except _SHAPE_ERRORS as error:
            raise ForageError(
                "bad_reply",
                f"{self.service} sent a reply of an unexpected shape ({type(error).__name__}).",
                hint="Try again; if it persists, the service has changed and forage needs an update.",
            ) from None

    def parse_json(self, parse: Callable[[Any], T]) -> T:
        return self.parse(lambda reply: parse(json.loads(reply.text)))


def wait_hint(seconds: float | None, otherwise: str) -> str:
    """The wait that a service asked for, if it asked for one."""
    return f"Try again in {max(seconds, 1):.0f} s." if seconds else otherwise


class RequestOptions(TypedDict, total=False):
    params: Params
    headers: Mapping[str, str]
    json: Any
    form: Mapping[str, str]
    body: bytes | None
    upload: Path
    """A file sent as the body, without loading it."""
    browser: bool
    """Chrome's TLS handshake and headers, for pages and scraped engines. Default: our own User-Agent."""
    redirects: bool
    """Follow redirects. Default: True."""
    cookies: list[bytes]
    """A jar, empty at first, that carries what one request's replies set to the next request."""
    unlabelled_gzip: bool
    """The service may send gzip with no `Content-Encoding`."""
    max_bytes: int | Callable[[Mapping[str, str], bytes], int]
    """Cap on decoded bytes, or a function of the reply's headers and first bytes. Default: TEXT_LIMIT."""
    timeout: float
    """A deadline for this request alone; the whole call's deadline holds as well."""
    classify: Callable[[Reply], ForageError | None]
    """Sees every reply first, since several services use misleading statuses. What it returns is raised."""
    any_status: bool
    """Return the reply whatever its status. Default: one outside 200-299 raises by the usual table."""
    on_chunk: Callable[[bytes], None]
    """Sees the body as it arrives, for progress."""


class Http(Protocol):
    """Guarded HTTP. Proxies, address checks, endpoint overrides, limits and status mapping are its job."""

    async def request(self, method: str, url: str, **options: Unpack[RequestOptions]) -> Reply: ...

    async def get(self, url: str, **options: Unpack[RequestOptions]) -> Reply: ...

    async def post(self, url: str, **options: Unpack[RequestOptions]) -> Reply: ...

    def trusting(self, base_url: str) -> "Http":
        """The same, with the origin of `base_url` exempt: only for an address from the host's own config."""
        ...
