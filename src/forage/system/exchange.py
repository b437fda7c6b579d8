"""One request to one address, and its reply as it arrives."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from forage.core import ForageError
from forage.core.http import TEXT_LIMIT
from forage.system.decoding import Damaged, Decoder, decoder_for
from forage.system.urls import Url

Cap = int | Callable[[Mapping[str, str], bytes], int]
REDIRECTS = frozenset({301, 302, 303, 307, 308})
# Enough of a body to tell its format.
_HEAD = 1024
HEADERS_LIMIT = 200_000


@dataclass
class Outgoing:
    method: str
    url: Url
    headers: dict[str, str] = field(repr=False)
    body: bytes | Path | None = field(default=None, repr=False)
    browser: bool = False
    unlabelled_gzip: bool = False
    max_bytes: Cap = TEXT_LIMIT
    on_chunk: Callable[[bytes], None] | None = None
    # Some sites set a cookie and redirect. These last for that chain only, unless the caller keeps them.
    cookies: list[bytes] = field(default_factory=list, repr=False)


class Incoming:
    """Collects a reply. Its methods raise ForageError to stop the transfer."""

    def __init__(self, request: Outgoing) -> None:
        self.status = 0
        self.headers: dict[str, str] = {}
        self.body = bytearray()
        self.is_private = False
        self._request = request
        self._decoder: Decoder | None = None
        self._cap = request.max_bytes if isinstance(request.max_bytes, int) else None
        self._received = 0
        self._header_bytes = 0

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS and "location" in self.headers

    def take_header(self, raw: bytes) -> None:
        self._header_bytes += len(raw)
        if self._header_bytes > HEADERS_LIMIT:
            raise self._too_large(HEADERS_LIMIT)
        if raw.lower().startswith((b"location:", b"refresh:")):
            # An address is bytes, in whatever encoding its server likes, and must go back as the same ones.
            raw = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], raw)
        line = raw.decode(errors="replace").strip()
        # Only an interim reply is followed by another status. Later, such a line is just an odd header.
        if self.status < 200 and (status := re.match(r"HTTP/\S+\s+([0-9]{3})", line)):
            self.status = int(status[1])
            self.headers = {}
        elif ":" in line:
            name, _, value = line.partition(":")
            name, value = name.lower(), value.strip()
            adds = name == "set-cookie" and name in self.headers
            self.headers[name] = f"{self.headers[name]}\n{value}" if adds else value

    def take_body(self, data: bytes) -> None:
        cap = TEXT_LIMIT if self._cap is None else self._cap
        self._received += len(data)
        assumed = "gzip" if self._request.unlabelled_gzip and data.startswith(b"\x1f") else ""
        try:
            self._decoder = self._decoder or decoder_for(self.headers.get("content-encoding", assumed))
            chunk = self._decoder.decompress(data, cap + 1 - len(self.body))
        except Damaged:
            raise self._error("could not be decompressed") from None
        self.body += chunk
        if len(self.body) > cap:
            raise self._too_large(cap)
        if self._cap is None and len(self.body) >= _HEAD and callable(self._request.max_bytes):
            cap = self._cap = self._request.max_bytes(self.headers, bytes(self.body[:_HEAD]))
        declared = self.headers.get("content-length", "")
        length = int(declared) if self._cap is not None and re.fullmatch(r"[0-9]{1,19}", declared) else 0
        # Bytes on the wire count too: a compressed stream can run for ever and decode to nothing.
        if max(len(self.body), self._received, length) > cap:
            raise self._too_large(cap)
        if self._request.on_chunk and chunk:
            self._request.on_chunk(chunk)

    def finish(self) -> None:
        if self._decoder is not None and not self._decoder.eof:
            raise self._error("was cut short")

    def _error(self, fault: str) -> ForageError:
        return ForageError("transient", f"The reply from {self._request.url.host} {fault}.", "Try again.")

    def _too_large(self, cap: int) -> ForageError:
        size = f"{cap / 2**20:.0f} MiB" if cap >= 2**20 else f"{cap:,} bytes"
        return ForageError(
            "too_large",
            f"The reply from {self._request.url.host} is over the limit of {size}.",
            "Look for a smaller page, or download the file with another tool.",
        )
