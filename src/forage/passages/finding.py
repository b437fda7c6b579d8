"""Literal matches, with the lines around them."""

import re
import unicodedata
from collections.abc import Iterator

from forage.passages.partmap import Heading, PartMap
from forage.passages.units import Unit

_CONTEXT_LINES = 2
_CONTEXT_CHARS = 200
_LONG_LINE = 1000
_WHOLE_CODE = 600
_QUOTES = {"'": "['‘’]", "’": "['‘’]", "‘": "['‘’]", '"': '["“”]', "“": '["“”]', "”": '["“”]'}


def matches(partmap: PartMap, text: str, start: int, end: int) -> list[tuple[int, int, int]]:
    """The line, column and length of each place in lines `start` to `end` where `text` stands.

    Case, the kind of white space and quotes, and Markdown's escapes and code marks are overlooked.
    """
    words = unicodedata.normalize("NFC", text).split()
    if not words:
        return []
    pattern = re.compile(r"[*`]{0,3}\s++[*`]{0,3}".join(map(_word_pattern, words)), re.IGNORECASE)
    source, found = partmap.text(start, end), []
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


def contexts(partmap: PartMap, found: list[tuple[int, int, int]], limit: int) -> Iterator[Unit]:
    """Each match among its neighbours, in at most `limit` characters. Close matches share a unit."""
    reach = min(_CONTEXT_CHARS, limit // 4)
    last: Unit | None = None
    for line, column, length in found:
        if last and line < last.end and (not last.columns or column + length <= last.columns[1]):
            continue
        heading, size = partmap.heading_over(line), len(partmap.lines[line])
        if size > min(_LONG_LINE, limit):
            first = max(0, column - reach)
            last = Unit(line, line + 1, heading, (first, min(size, column + length + reach, first + limit)))
        else:
            reach_here = min(reach, (limit - size) // 2)
            start, end = line, line + 1
            floor = max(last.end if last else 0, line - _CONTEXT_LINES, heading.start if heading else 0)
            while start > floor and partmap.size(start - 1, line) < reach_here:
                if partmap.heading_over(start - 1) is not heading:
                    break
                start -= 1
            ceiling = min(len(partmap.lines), line + 1 + _CONTEXT_LINES)
            while end < ceiling and partmap.size(line + 1, end + 1) < reach_here:
                if partmap.heading_over(end) is not heading:
                    break
                end += 1
            start, end = _at_block_edges(partmap, line, start, end, last.end if last else 0, limit)
            if heading and start < heading.body:
                start, end = _with_description(partmap, heading, start, end, last.end if last else 0, limit)
            while start < line and not partmap.lines[start].strip():
                start += 1
            while end > line + 1 and not partmap.lines[end - 1].strip():
                end -= 1
            last = Unit(start, end, heading)
        yield last


def _with_description(
    partmap: PartMap, heading: Heading, start: int, end: int, floor: int, limit: int
) -> tuple[int, int]:
    """A match in or near a head brings all of the head and, for an entry, the first block under it."""
    first, described = max(heading.start, floor), partmap.block_at(partmap.next_text(heading.body))
    stop = max(end, heading.body)
    if heading.is_entry and described and described.end <= heading.end:
        own = partmap.heading_over(described.start) is heading
        stop = max(stop, described.end) if own and partmap.size(first, described.end) <= limit else stop
    return (first, stop) if partmap.size(first, stop) <= limit else (start, end)


def _at_block_edges(
    partmap: PartMap, line: int, start: int, end: int, floor: int, limit: int
) -> tuple[int, int]:
    """Short code around the match comes whole; other code and tables beside it stay out."""
    own, first, last = (partmap.block_at(at) for at in (line, start, end - 1))
    if own and own.opening:
        short = own.kind == "code" and partmap.size(own.start, own.end) <= min(_WHOLE_CODE, limit)
        return (max(own.start, floor), own.end) if short else (max(start, own.start), min(end, own.end))
    return first.end if first and first.opening else start, last.start if last and last.opening else end
