"""Undoing `Content-Encoding` within a cap.

libcurl could do this, but it passes off a compressed stream that was cut short as a whole one.
"""

import re
import sys
import zlib
from collections.abc import Callable
from typing import Protocol

from forage.core.patterns import regex

_GZIP = regex(rb"\x1f\x8b\x08")
# A frame, or one to be skipped.
_ZSTD = regex(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")


class Damaged(Exception):
    """The stream is not valid, or uses an unknown coding."""


class Decoder(Protocol):
    @property
    def eof(self) -> bool: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        """Stops soon after `max_length` bytes, since the caller then gives up."""
        ...


class _Member(Decoder, Protocol):
    @property
    def unused_data(self) -> bytes: ...


class _Identity:
    eof = True

    def decompress(self, data: bytes, max_length: int) -> bytes:
        return data


class _Members:
    """A stream that may be several complete streams in a row, as gzip and zstd allow.

    After a whole one, bytes that do not open with `magic` are dropped, as browsers drop them: they are a
    comment or a warning that a script printed after its compressed page.
    """

    def __init__(
        self, start: Callable[[bytes], _Member], magic: re.Pattern[bytes], fault: type[Exception]
    ) -> None:
        self._start = start
        self._magic = magic
        self._fault = fault
        self._member: _Member | None = None
        self._after = b""

    @property
    def eof(self) -> bool:
        return self._member is None or self._member.eof

    def decompress(self, data: bytes, max_length: int) -> bytes:
        output = bytearray()
        while data and len(output) < max_length:
            if self._member is None:
                self._member = self._start(data)
            elif self._member.eof:
                # The magic may be split between two pieces.
                data = (self._after + data).lstrip(b"\0\r\n ")
                if not self._magic.match(data):
                    self._after = data[:4]
                    break
                self._member, self._after = self._start(data), b""
            try:
                output += self._member.decompress(data, max_length - len(output))
            except self._fault as error:
                raise Damaged from error
            data = self._member.unused_data
        return bytes(output)


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._start = brotli.Decompressor
        self._fault = brotli.error
        self._stream = self._start()
        self._taken = bytearray()

    @property
    def eof(self) -> bool:
        return bool(self._stream.is_finished())

    def decompress(self, data: bytes, max_length: int) -> bytes:
        if self.eof:
            return b""
        try:
            output = self._stream.process(data, output_buffer_limit=max_length)
        except self._fault:
            return self._up_to_its_end(data, max_length)
        self._taken += data
        return bytes(output)

    def _up_to_its_end(self, data: bytes, max_length: int) -> bytes:
        """The library takes bytes after the end for damage, and does not say where the end is."""
        self._stream, output = self._start(), bytearray()
        try:
            self._stream.process(self._taken)
            for at in range(len(data)):
                if self.eof or len(output) >= max_length:
                    break
                output += self._stream.process(
                    data[at : at + 1], output_buffer_limit=max_length - len(output)
                )
        except self._fault as error:
            raise Damaged from error
        return bytes(output)


def _inflater(start: bytes) -> _Member:
    # Servers send "deflate" both with zlib's header and without it.
    has_header = start[0] == 0x1F or start[0] & 0x0F == 8
    return zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)


def _zstd() -> Decoder:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return _Members(lambda start: zstd.ZstdDecompressor(), _ZSTD, zstd.ZstdError)


def decoder_for(content_encoding: str) -> Decoder:
    codings = [coding.strip() for coding in content_encoding.lower().split(",")]
    match [coding for coding in codings if coding in ("gzip", "x-gzip", "deflate", "br", "zstd", "compress")]:
        case []:
            # Browsers also ignore a label that names no coding, such as "utf-8" or "none".
            return _Identity()
        case ["gzip" | "x-gzip" | "deflate"]:
            return _Members(_inflater, _GZIP, zlib.error)
        case ["br"]:
            return _Brotli()
        case ["zstd"]:
            return _zstd()
    raise Damaged
