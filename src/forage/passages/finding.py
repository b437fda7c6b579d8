"""Literal matches, with the lines around them."""

import re
import unicodedata
from collections.abc import Iterator

from forage.passages.layout import Layout
from forage.passages.units import Unit

_CONTEXT_LINES = 2
_CONTEXT_CHARS = 200
_LONG_LINE = 1000
_WHOLE_CODE = 600
_QUOTES = {"'": "['‘’]", "’": "['‘’]", "‘": "['‘’]", '"': '["“”]', "“": '["“”]', "”": '["“”]'}


def matches(layout: Layout, text: str, start: int, end: int) -> list[tuple[int, int, int]]:
    """The line, column and length of each place in lines `start` to `end` where `text` stands.

    Case, the kind of white space and quotes, and Markdown's escapes and code marks are overlooked.
    """
    words = unicodedata.normalize("NFC", text).split()
    if not words:
        return []
    pattern = re.compile(r"[*`]{0,3}\s++[*`]{0,3}".join(map(_word_pattern, words)), re.IGNORECASE)
    source, found = layout.text(start, end), []
    line, line_start, last = start, 0, 0
    for match in pattern.finditer(source):
        if skipped := source.count("\n", last, match.start()):
            line += skipped
            line_start = source.rfind("\n", last, match.start()) + 1
        last = match.start()
        found.append((line, last - line_start, len(match[0])))
    return found


def _word_pattern(word: str) -> str:
    return "".join(c if c.isalnum() else _QUOTES.get(c, rf"\\?{re.escape(c)}") for c in word)


def contexts(layout: Layout, found: list[tuple[int, int, int]], limit: int) -> Iterator[Unit]:
    """Each match among its neighbours, in at most `limit` characters. Close matches share a unit."""
    reach = min(_CONTEXT_CHARS, limit // 4)
    last: Unit | None = None
    for line, column, length in found:
        if last and line < last.end and (not last.columns or column + length <= last.columns[1]):
            continue
        heading, size = layout.heading_over(line), len(layout.lines[line])
        if size > min(_LONG_LINE, limit):
            first = max(0, column - reach)
            last = Unit(line, line + 1, heading, (first, min(size, column + length + reach, first + limit)))
        else:
            reach_here = min(reach, (limit - size) // 2)
            start, end = line, line + 1
            floor = max(last.end if last else 0, line - _CONTEXT_LINES, heading.start if heading else 0)
            while start > floor and layout.size(start - 1, line) < reach_here:
                start -= 1
            ceiling = min(len(layout.lines), line + 1 + _CONTEXT_LINES)
            while end < ceiling and layout.size(line + 1, end + 1) < reach_here:
                if layout.heading_over(end) is not heading:
                    break
                end += 1
            start, end = _at_block_edges(layout, line, start, end, last.end if last else 0, limit)
            while start < line and not layout.lines[start].strip():
                start += 1
            while end > line + 1 and not layout.lines[end - 1].strip():
                end -= 1
            last = Unit(start, end, heading)
        yield last


def _at_block_edges(
    layout: Layout, line: int, start: int, end: int, floor: int, limit: int
) -> tuple[int, int]:
    """Short code around the match comes whole; other code and tables beside it stay out."""
    own, first, last = (layout.block_at(at) for at in (line, start, end - 1))
    if own and own.opening:
        short = own.kind == "code" and layout.size(own.start, own.end) <= min(_WHOLE_CODE, limit)
        return (max(own.start, floor), own.end) if short else (max(start, own.start), min(end, own.end))
    return first.end if first and first.opening else start, last.start if last and last.opening else end
