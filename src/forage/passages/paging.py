"""Where one page of a long text ends and the next begins."""

from typing import NamedTuple

from forage.passages.partmap import PartMap
from forage.passages.units import WHOLE_ENTRY, cut_point


class Position(NamedTuple):
    line: int
    column: int = 0


class Page(NamedTuple):
    """`text` runs from the start to `stop`. `before` and `after` mend a cut entry, code block or table."""

    before: str
    text: str
    after: str
    stop: Position


def page_from(partmap: PartMap, start: Position, end: int, room: int, *, whole: int = 0) -> Page:
    """As much of the lines up to `end` as fits in `room` characters, and at least one character.

    Code is cut only when it is longer than `whole`, the room that the next page will have. A table or list
    is also cut when putting it off would leave this page mostly empty.
    """
    before = partmap.surround(start.line, end)[0]
    if len(reminder := partmap.reminder(*start)) + len(before) <= room // 2:
        before = reminder + before
    if len(before) > room // 2:
        before = ""
    room -= len(before)
    whole = max(whole, room)
    stop = _stop(partmap, start, end, room, whole)
    after = _closing(partmap, stop)
    if after and len(_between(partmap, start, stop)) + len(after) > room:
        stop = _stop(partmap, start, end, room - min(len(after), room // 2), whole)
        after = _closing(partmap, stop)
    text = _between(partmap, start, stop)
    return Page(before, text, after if len(text) + len(after) <= room else "", stop)


def _stop(partmap: PartMap, start: Position, end: int, room: int, whole: int) -> Position:
    # Empty lines alone are no page.
    first = min(partmap.next_text(start.line), end)
    if start.line < first < end and (blank := partmap.size(start.line, first) + 1) < room // 2:
        return _stop(partmap, Position(first), end, room - blank, whole - blank)
    line = min(end, partmap.reach(start.line, room + start.column))
    if line == end:
        return Position(end)
    if line == start.line:
        return _inside_line(partmap, line, start.column, room)

    used = partmap.size(start.line, line) - start.column
    entry = partmap.entry_over(line)
    if (
        entry
        and start.line < entry.start
        and partmap.size(entry.start, entry.end) <= min(WHOLE_ENTRY, room // 2)
    ):
        line = entry.start
        used = partmap.size(start.line, line) - start.column
    block = partmap.block_at(line)
    oversized = block is not None and partmap.size(block.start, block.end) > whole
    if oversized and len(partmap.lines[line]) > whole and used < room // 2:
        return _inside_line(partmap, line, 0, room - used - 1)
    if block and block.kind != "code" and used - partmap.size(block.start, line) < room // 4:
        oversized = oversized or (line > block.start and partmap.size(block.start, block.end) > room // 2)
    if (
        block
        and block.start > start.line
        and (not oversized or used - partmap.size(block.start, line) > room // 2)
    ):
        line = block.start
    elif block and line > block.start:
        # Leave neither a bare header on this page nor a bare fence on the next.
        if line <= block.start + block.opening.count("\n") + 1 and block.opening and block.start > start.line:
            line = block.start
        else:
            return Position(line - 1 if block.closing and line == block.end - 1 > start.line + 1 else line)
    line = _before_introduction(partmap, start.line, line, whole)
    return Position(_before_headings(partmap, start.line, line))


def _inside_line(partmap: PartMap, line: int, column: int, room: int) -> Position:
    stop = cut_point(partmap.lines[line], column, room)
    return Position(line, stop) if stop < len(partmap.lines[line]) else Position(line + 1)


def _before_introduction(partmap: PartMap, start: int, line: int, whole: int) -> int:
    """A sentence that ends in a colon belongs on the page with what it introduces, if both fit there."""
    block, lead = partmap.block_at(line), partmap.block_at(line - 1) or partmap.block_at(line - 2)
    if not (
        block and lead and lead.kind == "text" and start < lead.start and lead.end <= block.start == line
    ):
        return line
    introduces = partmap.lines[lead.end - 1].rstrip().endswith((":", "："))
    return lead.start if introduces and partmap.size(lead.start, block.end) <= whole else line


def _before_headings(partmap: PartMap, start: int, line: int) -> int:
    """A heading or an entry's name belongs on the page with its text."""
    at = line - 1
    while at > start:
        block = partmap.block_at(at)
        if block and (block.start <= start or not (block.kind == "page" or partmap.is_head(block.end - 1))):
            break
        if block:
            line = at = block.start
        at -= 1
    return line


def _closing(partmap: PartMap, stop: Position) -> str:
    block = partmap.block_at(stop.line)
    inside = block is not None and stop > Position(block.start)
    return f"\n{block.closing}" if block and inside and block.closing else ""


def _between(partmap: PartMap, start: Position, stop: Position) -> str:
    lines = partmap.lines[start.line : stop.line + bool(stop.column)]
    if stop.column:
        lines[-1] = lines[-1][: stop.column]
    lines[0] = lines[0][start.column :]
    return "\n".join(lines)
