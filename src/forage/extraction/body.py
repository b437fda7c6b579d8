"""What a format is given, and what it declares."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from forage.core import Document, Mode
from forage.core.http import TEXT_LIMIT
from forage.core.patterns import regex

FILE_LIMIT = 50 << 20
"""No format takes more."""

MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")

# The bytes that the WHATWG sniffing standard calls binary.
_CONTROL = regex(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class Body:
    """Content of any format, with all that is known about it and what is wanted of it.

    `name` is a file's path, where `url` does not end with it. `member` is a path inside an archive,
    and `depth` the number of archives around this content. `fenced` asks for code in a fence.
    """

    data: bytes | str = field(repr=False)
    url: str = ""
    content_type: str = ""
    name: str = ""
    mode: Mode = "main"
    pages: str = ""
    member: str = ""
    depth: int = 0
    template: tuple[frozenset[int], ...] = field(default=(), repr=False)  # As in `Target`.
    fenced: bool = False

    @cached_property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def file_name(self) -> str:
        path = self.name or unquote(re.split("[?#]", self.url)[0].partition("://")[2].partition("/")[2])
        return path.replace("\\", "/").rpartition("/")[2]

    @cached_property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        return posixpath.splitext(self.file_name)[1].lower()

    @property
    def binary(self) -> bytes:
        """Empty when the content came as text."""
        return self.data if isinstance(self.data, bytes) else b""

    @cached_property
    def is_text(self) -> bool:
        """A few stray control bytes occur in real pages, so it takes more than that to be binary."""
        head, kind = self.binary[:1024], self.media_type
        if head.startswith((b"\xff\xfe", b"\xfe\xff")) or "utf-16" in self.content_type.lower():
            return True
        strays = len(_CONTROL.findall(head))
        return not strays or (strays <= 2 + len(head) // 50 and kind.startswith("text/"))

    @property
    def is_markdown(self) -> bool:
        return self.media_type in MARKDOWN_TYPES or self.suffix in (".md", ".markdown", ".mdx")

    @property
    def is_converted(self) -> bool:
        """False where text is to stay as it is: it was asked for raw, or is labelled as Markdown."""
        return self.mode != "raw" and not self.is_markdown

    def holds(self, word: str) -> bool:
        return word in self.text

    @cached_property
    def head(self) -> str:
        """The opening of the text."""
        return self.decoded(self.data[:2048]).replace("\r\n", "\n")

    @cached_property
    def opening(self) -> str:
        """A longer `head`, for what shows only after a few pages."""
        return self.decoded(self.data[:32_768]).replace("\r\n", "\n")

    @cached_property
    def text(self) -> str:
        return self.decoded(self.data)

    def decoded(self, data: bytes | str, *, is_page: bool = False) -> str:
        if isinstance(data, str):
            return data.removeprefix("\ufeff")
        from forage.extraction.html import decode_text

        return decode_text(data, self.content_type or None, html=is_page)


@dataclass(frozen=True)
class Format:
    """A file in `formats/` declares one as `FORMAT`.

    `sniff` must be quick, and is also asked about a download's first kilobyte, to learn its `max_bytes`.
    `convert` returns None when the content is not of this format after all, and the next is tried,
    in the order of `rank`; or a `Body`, which it found inside.
    A `binary` format is converted in every mode, and in a process that can be
    killed; the others are offered only text. One that `is_code` gives text that is not Markdown.
    """

    label: str
    sniff: Callable[[Body], bool]
    convert: Callable[[Body], Document | Body | None]
    rank: int = 50
    binary: bool = False
    is_code: bool = False
    max_bytes: int = TEXT_LIMIT
