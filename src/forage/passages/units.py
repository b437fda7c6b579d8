"""Cutting a document into the pieces that compete for a place in the answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from forage.passages.layout import Block, Heading, Layout

_PIECE = 500
_WHOLE_TEXT = 700
_WHOLE_TABLE = 1200
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)]) ")
_BREAKS = (". ", "。", "; ", ", ", ",", " ")


@dataclass(slots=True)
class Unit:
    """Whole lines or, with `columns`, a part of the line `start`.

    When the unit is code with its introduction, `lead` is where the introduction ends.
    """

    start: int
    end: int
    heading: Heading | None
    columns: tuple[int, int] | None = None
    lead: int = 0

    @property
    def reached(self) -> tuple[int, int]:
        """The line and column just after it."""
        return (self.start, self.columns[1]) if self.columns else (self.end, 0)

    def text(self, layout: Layout) -> str:
        if self.columns:
            return layout.lines[self.start][self.columns[0] : self.columns[1]]
        return layout.text(self.start, self.end)


def units_of(layout: Layout, start: int, end: int, limit: int) -> list[Unit]:
    """The pieces of lines `start` to `end`, in order, each of at most `limit` characters."""
    units: list[Unit] = []
    previous: Block | None = None
    for block in layout.blocks:
        if block.end <= start or block.start >= end or block.kind == "page":
            continue
        pieces = list(_pieces(layout, block, max(block.start, start), min(block.end, end), limit))
        if previous and _leads_into(previous, block) and not (units[-1].columns or pieces[0].columns):
            last, first = units[-1], pieces[0]
            before, after = layout.surround(last.start, first.end)
            if layout.size(last.start, first.end) + len(before) + len(after) <= limit:
                first.start, first.lead = last.start, last.end if previous.kind == "text" else 0
                units.pop()
        units += pieces
        previous = block
    return units


def _leads_into(previous: Block, block: Block) -> bool:
    if previous.kind == "heading":
        return block.kind != "heading"
    return previous.kind == "text" and block.kind == "code"


def _pieces(layout: Layout, block: Block, start: int, end: int, limit: int) -> Iterator[Unit]:
    heading = layout.heading_over(start)
    whole = {"text": _WHOLE_TEXT, "table": _WHOLE_TABLE}.get(block.kind, limit)
    if layout.size(start, end) <= min(whole, limit):
        yield Unit(start, end, heading)
        return
    frame = len(block.opening) + len(block.closing) + 2 if block.opening else 0
    limit -= frame if frame < limit // 2 else 0
    while start < end:
        if len(layout.lines[start]) > limit:
            for columns in windows(layout.lines[start], min(_PIECE, limit)):
                yield Unit(start, start + 1, heading, columns)
            start += 1
            continue
        stop = min(end, max(start + 1, layout.reach(start, min(_PIECE, limit))))
        if stop < end:
            stop = _natural_break(layout, block, start, stop)
        # Neither a header nor a fence is worth a piece of its own.
        least = block.start + block.opening.count("\n") + 2 if block.opening else 0
        for wider in (min(least, end), end if block.closing and stop == end - 1 else 0):
            if wider > stop and layout.size(start, wider) <= limit:
                stop = wider
        yield Unit(start, stop, heading)
        start = stop


def _natural_break(layout: Layout, block: Block, start: int, stop: int) -> int:
    """Prefer to cut before a list item, after a sentence, or after an empty line of code."""
    lines = layout.lines
    for at in range(stop, (start + stop) // 2, -1):
        before = lines[at - 1].rstrip()
        if not before or (block.kind == "text" and (_ITEM.match(lines[at]) or before.endswith((".", "。")))):
            return at
    return stop


def windows(line: str, size: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(line):
        end = cut_point(line, start, size)
        yield start, end
        start = end


def cut_point(line: str, start: int, room: int) -> int:
    """Where to end a part of `line` that begins at `start`: after a sentence or word, if one is near."""
    end = start + max(1, room)
    if end >= len(line):
        return len(line)
    for mark in _BREAKS:
        if (at := line.rfind(mark, start + room * 2 // 3, end)) >= 0:
            return at + len(mark)
    return end
