"""Where one page of a long text ends and the next begins."""

from typing import NamedTuple

from forage.passages.layout import Layout
from forage.passages.units import cut_point


class Position(NamedTuple):
    line: int
    column: int = 0


class Page(NamedTuple):
    """`text` runs from the start to `stop`. `before` and `after` mend a cut code block or table."""

    before: str
    text: str
    after: str
    stop: Position


def page_from(layout: Layout, start: Position, end: int, room: int, *, whole: int = 0) -> Page:
    """As much of the lines up to `end` as fits in `room` characters, and at least one character.

    A block is cut only when it is longer than `whole`, the room that the next page will have.
    """
    before = layout.surround(start.line, end)[0]
    if len(before) > room // 2:
        before = ""
    room -= len(before)
    whole = max(whole, room)
    stop = _stop(layout, start, end, room, whole)
    after = _closing(layout, stop)
    if after and len(_between(layout, start, stop)) + len(after) > room:
        stop = _stop(layout, start, end, room - min(len(after), room // 2), whole)
        after = _closing(layout, stop)
    text = _between(layout, start, stop)
    return Page(before, text, after if len(text) + len(after) <= room else "", stop)


def _stop(layout: Layout, start: Position, end: int, room: int, whole: int) -> Position:
    line = min(end, layout.reach(start.line, room + start.column))
    if line == end:
        return Position(end)
    if line == start.line:
        return _inside_line(layout, line, start.column, room)

    used = layout.size(start.line, line) - start.column
    block = layout.block_at(line)
    oversized = block is not None and layout.size(block.start, block.end) > whole
    if oversized and len(layout.lines[line]) > whole and used < room // 2:
        return _inside_line(layout, line, 0, room - used - 1)
    if (
        block
        and block.start > start.line
        and (not oversized or used - layout.size(block.start, line) > room // 2)
    ):
        line = block.start
    elif block and line > block.start:
        # Leave neither a bare header on this page nor a bare fence on the next.
        if line <= block.start + block.opening.count("\n") + 1 and block.opening and block.start > start.line:
            line = block.start
        else:
            return Position(line - 1 if block.closing and line == block.end - 1 > start.line + 1 else line)
    line = _before_introduction(layout, start.line, line, whole)
    return Position(_before_headings(layout, start.line, line))


def _inside_line(layout: Layout, line: int, column: int, room: int) -> Position:
    stop = cut_point(layout.lines[line], column, room)
    return Position(line, stop) if stop < len(layout.lines[line]) else Position(line + 1)


def _before_introduction(layout: Layout, start: int, line: int, whole: int) -> int:
    """A sentence that ends in a colon belongs on the page with what it introduces, if both fit there."""
    block, lead = layout.block_at(line), layout.block_at(line - 1) or layout.block_at(line - 2)
    if not (
        block and lead and lead.kind == "text" and start < lead.start and lead.end <= block.start == line
    ):
        return line
    introduces = layout.lines[lead.end - 1].rstrip().endswith((":", "："))
    return lead.start if introduces and layout.size(lead.start, block.end) <= whole else line


def _before_headings(layout: Layout, start: int, line: int) -> int:
    """A heading belongs on the page with its text."""
    at = line - 1
    while at > start:
        block = layout.block_at(at)
        if block and (block.kind not in ("heading", "page") or block.start <= start):
            break
        if block:
            line = at = block.start
        at -= 1
    return line


def _closing(layout: Layout, stop: Position) -> str:
    block = layout.block_at(stop.line)
    inside = block is not None and stop > Position(block.start)
    return f"\n{block.closing}" if block and inside and block.closing else ""


def _between(layout: Layout, start: Position, stop: Position) -> str:
    lines = layout.lines[start.line : stop.line + bool(stop.column)]
    if stop.column:
        lines[-1] = lines[-1][: stop.column]
    lines[0] = lines[0][start.column :]
    return "\n".join(lines)
