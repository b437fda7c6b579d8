"""What reading produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from forage.core.parts import Part

Mode = Literal["main", "full", "raw", "rendered"]


@dataclass(frozen=True)
class Document:
    """A page as Markdown.

    A PDF has a line `<!-- page N -->` before each page; a transcript's paragraphs open with `[M:SS] `
    or `[H:MM:SS] `. `anchors` maps the page's own fragment ids to 1-based lines of `markdown`.
    `notes` are our words about the reading, never the page's.
    `parts` is its map: None when it must be found by parsing the Markdown, empty when there is no structure.
    """

    markdown: str
    title: str = ""
    author: str = ""
    date: str = ""
    language: str = ""
    notes: tuple[str, ...] = ()
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False)
    parts: tuple[Part, ...] | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Passage:
    """Lines `start_line` to `end_line` (1-based, inclusive) of a text, word for word.

    `headings` is the path of headings above it; `place` its PDF page or transcript time, if any.
    """

    text: str
    start_line: int
    end_line: int
    headings: tuple[str, ...] = ()
    place: str = ""


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    mime_type: str
    caption: str = ""


@dataclass(frozen=True)
class Validators:
    """What a server needs in order to answer "not modified"."""

    etag: str = ""
    last_modified: str = ""


@dataclass(frozen=True)
class Snapshot:
    """A stored document. Its Markdown begins at line `first_line` of the file, after the front matter.

    Replies cite lines of the file, so that an agent's own `read` and `rg` agree with them.
    `via` names the reader unless it was the ordinary page; `original` is the kept source file.
    """

    id: str
    url: str
    path: Path
    fetched: float
    document: Document
    first_line: int
    via: str = ""
    original: Path | None = None
