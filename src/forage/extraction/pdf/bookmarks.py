"""A PDF's bookmarks and named destinations, and the lines that they lead to."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from forage.core import Part, one_line, printable
from forage.core.parts import arranged
from forage.extraction.pdf.pdfium import opened

_MAX_BOOKMARKS = 20_000
# PDFium looks for each from the start of the list.
_MAX_DESTINATIONS = 10_000
_MAX_DEPTH = 8
_NUMBER = r"(?i)^(?:(?:chapter|section|appendix|part) +)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]? +"


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int
    anchors: tuple[str, ...] = ()


def read_bookmarks(data: bytes) -> tuple[list[Bookmark], dict[str, int]]:
    """With the page of each named destination. The caller holds the parser's lock."""
    with opened(data) as file:
        if not file:
            return [], {}
        pdfium, document = file
        named = _destinations(pdfium, document)
        bookmarks = _bookmarks(pdfium, document, named)
        pages = {target: pdfium.FPDFDest_GetDestPageIndex(document, target) + 1 for target in named}
        return bookmarks, {name: pages[target] for target, names in named.items() for name in names}


def _destinations(pdfium: ctypes.CDLL, document: int) -> dict[int, list[str]]:
    named: dict[int, list[str]] = {}
    buffer = ctypes.create_string_buffer(800)
    for index in range(min(pdfium.FPDF_CountNamedDests(document), _MAX_DESTINATIONS)):
        size = ctypes.c_long(len(buffer))
        if (
            target := pdfium.FPDF_GetNamedDest(document, index, buffer, ctypes.byref(size))
        ) and size.value > 2:
            name = printable(buffer.raw[: size.value - 2].decode("utf-16-le", "replace"))
            # A bare number would answer for the chapter of that number.
            if not name.isdecimal():
                named.setdefault(target, []).append(name)
    return named


def _bookmarks(pdfium: ctypes.CDLL, document: int, named: dict[int, list[str]]) -> list[Bookmark]:
    seen: set[int] = set()

    def below(parent: int | None, level: int) -> Iterator[Bookmark]:
        mark = pdfium.FPDFBookmark_GetFirstChild(document, parent)
        while mark and mark not in seen and len(seen) < _MAX_BOOKMARKS:
            seen.add(mark)
            buffer = ctypes.create_string_buffer(2000)
            size = pdfium.FPDFBookmark_GetTitle(mark, buffer, len(buffer))
            title = one_line(buffer.raw[:size].decode("utf-16-le", "replace"), 200)
            target = pdfium.FPDFBookmark_GetDest(document, mark)
            page = pdfium.FPDFDest_GetDestPageIndex(document, target) + 1 if target else 0
            inner = list(below(mark, level + 1)) if level < _MAX_DEPTH else []
            if title and (page := page or (inner[0].page if inner else 0)):
                yield Bookmark(level, title, page, tuple(named.get(target, ())))
            yield from inner
            mark = pdfium.FPDFBookmark_GetNextSibling(document, mark)

    return list(below(None, 1))


def with_bookmarks(markdown: str, parts: Sequence[Part], bookmarks: Sequence[Bookmark]) -> tuple[Part, ...]:
    """Bookmarks become the headings. Those that were inferred from the type stay, below them."""
    lines = markdown.split("\n")
    pages = {part.title: part for part in parts if part.kind == "page"}
    blocks = {part.start: part for part in parts if part.kind in ("code", "table")}
    headings: dict[int, Part] = {}
    page, keys, reached = None, {}, 0
    for mark in sorted(bookmarks, key=lambda mark: mark.page):
        if not (own := pages.get(f"page {mark.page}")):
            continue
        if own is not page:
            page, keys, reached = own, dict(_openings(lines, own, blocks)), 0
        line, is_title = _place(mark.title, keys, reached)
        # A title that is not on its page gets the page's top, or else shares the section before it.
        line = line or reached or own.start
        printed = lines[line - 1].lstrip("#- ") if is_title else mark.title
        names: tuple[str, ...] = (mark.title, re.sub(_NUMBER, "", mark.title), printed)
        new = Part("heading", line, line + is_title, line, (), (), mark.level, mark.title)
        part = headings.get(line, new)
        names = tuple(dict.fromkeys((*part.names, *names)))
        headings[line] = part._replace(names=names, anchors=part.anchors + mark.anchors)
        keys.pop(line, None)
        reached = max(reached, line)
    if len(headings) < 2:
        return tuple(parts)
    deepest = max(part.level for part in headings.values())
    others = (
        part._replace(level=deepest + 1, end=part.start) if part.kind == "heading" else part
        for part in parts
        if part.kind != "heading" or part.start not in headings
    )
    return arranged([*headings.values(), *others], len(lines))


def with_destinations(parts: Sequence[Part], destinations: dict[str, int]) -> tuple[Part, ...]:
    """Each that no heading has leads to its page, since the text does not keep where on it a line stood."""
    taken = {name for part in parts for name in part.anchors}
    on_page: dict[str, list[str]] = {}
    for name, page in destinations.items():
        if name not in taken:
            on_page.setdefault(f"page {page}", []).append(name)
    return tuple(
        part._replace(anchors=tuple(on_page.get(part.title, ()))) if part.kind == "page" else part
        for part in parts
    )


class _Line(NamedTuple):
    """Its letters and digits, with and without the number that it opens with."""

    whole: str
    bare: str
    word: str
    is_heading: bool
    is_block: bool = False


def _openings(lines: list[str], page: Part, blocks: dict[int, Part]) -> Iterator[tuple[int, _Line]]:
    """The lines at which a section may begin. A listing is known by its first line, such as a signature."""
    at = page.body
    while at <= page.end:
        block = blocks.get(at)
        if text := lines[at] if block and block.kind == "code" else lines[at - 1]:
            yield at, _keys(text)._replace(is_block=True, is_heading=False) if block else _keys(text)
        at = block.end + 1 if block else at + 1


def _keys(line: str) -> _Line:
    text = line[:300].lstrip("#- ")
    whole, bare = (re.sub(r"[\W_]", "", own.casefold()) for own in (text, re.sub(_NUMBER, "", text)))
    return _Line(whole, bare, "".join(re.findall(r"^\w+", text)), line[0] == "#")


def _place(title: str, lines: dict[int, _Line], reached: int) -> tuple[int, bool]:
    """The line where a bookmark's section begins, and whether that line is only its title."""
    whole, bare, word, *_ = _keys(title)
    if same := [at for at, line in lines.items() if bare and (line.whole == whole or line.bare == bare)]:
        best = min(same, key=lambda at: (not lines[at].is_heading, lines[at].whole != whole, at < reached))
        return best, not lines[best].is_block
    later = [(at, line) for at, line in lines.items() if at > reached]
    opens = [at for at, line in later if bare and line.bare.startswith(bare)]
    opens += (at for at, line in later if line.is_block and word and line.word == word)
    return (opens[0] if opens else 0), False
