"""Telling a body's format by its content, and converting it. Each file here declares one `FORMAT`."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from forage.core import Document, ForageError, Mode, one_line
from forage.core.discovery import declared, ids_in
from forage.extraction.body import MARKDOWN_TYPES, Body, Format
from forage.extraction.formats import page, pdf, text
from forage.extraction.plain import in_fence

# Past this, parsing holds the interpreter for long enough to delay other calls and a cancel, and a
# thread could be neither stopped nor made to give its memory back.
LARGE_BYTES = 2 << 20


def extract(
    data: bytes | str, url: str | None = None, content_type: str | None = None, *, mode: Mode = "main"
) -> Document:
    """A page or file of any known format as Markdown, offline.

    `url` makes links absolute and gives the file's name; its fragment names a member of an archive.
    """
    member = (url or "").partition("#")[2].partition("#")[0]
    return convert(Body(data, url or "", content_type or "", mode=mode, member=member))


def convert(body: Body) -> Document:
    result: Document | Body = body
    while isinstance(result, Body):
        result = convert_once(result).result
    return result


class Converted(NamedTuple):
    result: Document | Body
    label: str


def convert_once(body: Body) -> Converted:
    """Its document, or what was packed inside it."""
    for format in _candidates(body):
        if len(body.data) > format.max_bytes:
            message = f"The {format.label} is over the limit of {format.max_bytes >> 20} MiB."
            raise ForageError("too_large", message, "Split it, or use a part.")
        if result := format.convert(body):
            if isinstance(result, Document) and body.fenced and format.is_code:
                result = in_fence(result, body.file_name)
            return Converted(result, format.label)
    raise _unknown(body)


def size_limit(opening: Body) -> int:
    """How much to download of what opens like this. Raises at once when no format could read it."""
    for format in _candidates(opening):
        return format.max_bytes
    raise _unknown(opening)


def is_known(body: Body) -> bool:
    return any(_candidates(body))


def is_heavy(body: Body) -> bool:
    """Whether converting it belongs in a process that can be killed."""
    return len(body.data) > LARGE_BYTES or not body.is_text or pdf.FORMAT.sniff(body)


def _candidates(body: Body) -> Iterator[Format]:
    return (format for format in _formats(body) if (format.binary or body.is_text) and format.sniff(body))


def _formats(body: Body) -> Iterator[Format]:
    # Most bodies are pages or their Markdown, which need wait for no other format to load.
    yield pdf.FORMAT
    yield page.FORMAT
    if not (body.media_type in MARKDOWN_TYPES and body.is_text):
        yield from _discovered()
    yield text.FORMAT


@cache
def _discovered() -> list[Format]:
    found = (declared(__name__, id, "FORMAT") for id in ids_in(__name__, skip=("pdf", "page", "text")))
    return sorted(found, key=lambda format: format.rank)


def _unknown(body: Body) -> ForageError:
    kind = one_line(body.media_type, 60) or "no type given"
    return ForageError(
        "unsupported",
        f"The content is binary ({kind}), and of no format that forage reads.",
        "Download it with another tool if you need the file.",
    )
