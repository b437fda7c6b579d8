"""PDF files as Markdown. Light to import: the parser loads on first use."""

import re

from forage.core.documents import Document
from forage.core.errors import ForageError

MAX_BYTES = 50 << 20
MAX_PAGES = 5000

Span = tuple[int, int | None]
"""The first and last page of a range; None stands for the end of the file."""


def is_pdf(data: bytes) -> bool:
    return _header(data) is not None


def _header(data: bytes) -> int | None:
    """Where the PDF begins. Readers allow stray bytes first, which a text that quotes a header is not."""
    found = re.search(rb"%PDF-\d\.\d", data[:1032])
    if found is None:
        return None
    stray = data[: found.start()].removeprefix(b"\xef\xbb\xbf").strip()
    if stray and not re.search(rb"startxref\s+\d+\s+%%EOF[\s\0]*$", data[-1024:]):
        return None
    return found.start()


def page_spans(pages: str) -> list[Span]:
    """Read a selection such as `3`, `1-5,9` or `101-`. An empty one is the whole file."""
    spans: list[Span] = []
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*(?:[-–—]|\.\.)\s*", "-", pages))):
        found = re.fullmatch(r"([0-9]{1,9})?(-)?([0-9]{1,9})?", part)
        if found and (found[1] or found[3]) and (found[2] or not found[3]):
            first = int(found[1] or 1)
            last = int(found[3]) if found[3] else None if found[2] else first
            if first >= 1 and (last is None or last >= first):
                spans.append((first, last))
                continue
        raise ForageError(
            "bad_request",
            f"pages has {part[:40]!r}, which is not a page number or a rising range.",
            hint='Pages count from 1: use "3", "1-5,9" or "101-".',
        )
    return sorted(spans, key=lambda span: span[0]) or [(1, None)]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ForageError(
            "too_large",
            f"The PDF is {size / (1 << 20):.0f} MB; the limit is {MAX_BYTES >> 20} MB.",
            hint="Split it into smaller files.",
        )


def damaged(data: bytes) -> ForageError:
    if b"%%EOF" not in data[-1024:]:
        return ForageError(
            "bad_reply",
            f"The PDF is truncated: it stops after {len(data):,} bytes, before its end marker.",
            hint="Download it again, or look for another copy.",
        )
    return ForageError("bad_reply", "The PDF is damaged and cannot be parsed.", hint="Look for another copy.")


def from_header(data: bytes) -> bytes:
    check_size(len(data))
    start = _header(data)
    # The parser hands other formats to an office suite.
    if start is None:
        raise ForageError("unsupported", "The file is not a PDF.", hint="Check that it was saved whole.")
    return data[start:]


def pdf_document(data: bytes, *, pages: str = "", max_pages: int = MAX_PAGES) -> Document:
    """The selected pages, at most `max_pages` of them, parsed in this process and without OCR."""
    from forage.extraction.pdf import assembling, jobs

    data, spans = from_header(data), page_spans(pages)
    read = jobs.first_batch(data, spans, max_pages)
    read.take(jobs.read_batches(data, jobs.later_batches(spans, max_pages, read.total), float("inf")))
    if not read.texts.keys() - read.textless.keys():
        hint = "Fetch it instead, by its address or path: that does OCR, or shows the pages."
        raise assembling.without_text(read, hint) if read.textless else damaged(data)
    return assembling.document_of(read, spans, max_pages)
