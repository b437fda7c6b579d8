"""Cutting a document into the pieces that compete for a place in the answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from forage.core.patterns import regex
from forage.passages.partmap import Block, Heading, PartMap

_PIECE = 500
_WHOLE_TEXT = 700
_WHOLE_TABLE = 1200
# Longer code is a collection, such as of recipes, rather than one example.
_WHOLE_CODE = 4000
_PIECE_OF_CODE = 1000
# An option's last sentence often limits its first, so an entry of this size is never cut.
WHOLE_ENTRY = 1000
_ITEM = regex(r"[ \t>]*(?:[-*+]|\d+[.)]) ")
_LINK = regex(r"\[[^^\d].*\]: \S+\s*$")
# A paragraph that only captions the next, such as "**History**".
_CAPTION = regex(r"\s*\*\*[^*]{1,40}\*\*:?\s*$")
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

    def text(self, partmap: PartMap) -> str:
        if self.columns:
            return partmap.lines[self.start][self.columns[0] : self.columns[1]]
        return partmap.text(self.start, self.end)


def units_of(partmap: PartMap, start: int, end: int, limit: int) -> list[Unit]:
    """The pieces of lines `start` to `end`, in order, each of at most `limit` characters.

    None holds the end of one named part and the start of another, and a head stays with what it names.
    """
    units: list[Unit] = []
    previous: Block | None = None
    for block in partmap.blocks:
        first, last = max(block.start, start, units[-1].end if units else 0), min(block.end, end)
        if first >= last or block.kind == "page" or _defines_links(partmap, block):
            continue
        pieces = _whole_entry(partmap, first, end, limit) or [
            piece
            for stretch in _stretches(partmap, block, first, last)
            for piece in _pieces(partmap, block, *stretch, limit)
        ]
        if not pieces:
            continue
        while units and _joins(partmap, units[-1], previous, pieces[0], block, limit):
            before = units.pop()
            if not _only_names(partmap, before.end - 1):
                pieces[0].lead = before.end
            pieces[0].start, previous = before.start, None
        units += pieces
        previous = block
    return units


def _defines_links(partmap: PartMap, block: Block) -> bool:
    """Markdown's table of link targets repeats the page's terms, and says nothing of them."""
    lines = range(block.start, block.end)
    return block.kind == "text" and len(lines) > 2 and all(_LINK.match(partmap.lines[at]) for at in lines)


def _whole_entry(partmap: PartMap, line: int, end: int, limit: int) -> list[Unit]:
    entry = partmap.heading_over(line)
    if not (entry and entry.is_entry and entry.start == line and entry.end <= end):
        return []
    if partmap.size(line, entry.end) > min(WHOLE_ENTRY, limit) or any(partmap.surround(line, entry.end)):
        return []
    # Only an entry that stands apart from a block around it is taken here; the others are its stretches.
    last = partmap.block_at(entry.end - 1)
    if (last and last.end > entry.end) or partmap.edges(line, entry.end):
        return []
    return [Unit(line, entry.end, entry)]


def _stretches(partmap: PartMap, block: Block, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The block's lines, cut where the entries within it meet: a table's rows, or a file's functions."""
    edges = partmap.edges(start, end)
    if not edges:
        yield start, end
        return
    inner_start = block.start + block.opening.count("\n") + 1 if block.opening else block.start
    inner_end = block.end - bool(block.closing)
    for first, last in pairwise([start, *edges, end]):
        first, last = partmap.next_text(max(first, inner_start)), min(last, inner_end)
        while last > first and not partmap.lines[last - 1].strip():
            last -= 1
        if first < last:
            yield first, last


def _only_names(partmap: PartMap, line: int) -> bool:
    block = partmap.block_at(line)
    is_caption = (
        block and block.kind == "text" and block.start == line and _CAPTION.match(partmap.lines[line])
    )
    return bool(is_caption) or partmap.is_head(line)


def _joins(partmap: PartMap, unit: Unit, own: Block | None, piece: Unit, block: Block, limit: int) -> bool:
    """Whether `unit` only leads into `piece`: as its head, or as the sentence that introduces its code."""
    if unit.columns or piece.columns or partmap.next_text(unit.end) != piece.start:
        return False
    if _only_names(partmap, unit.end - 1):
        # A title does not speak for the first of its entries more than for the others.
        leads = unit.heading is piece.heading
    else:
        leads = bool(own and own.kind == "text" and block.kind == "code") and unit.heading is piece.heading
    frame = sum(map(len, partmap.surround(unit.start, piece.end))) if leads else 0
    return leads and partmap.size(unit.start, piece.end) + frame <= limit


def _pieces(partmap: PartMap, block: Block, start: int, end: int, limit: int) -> Iterator[Unit]:
    heading = partmap.heading_over(start)
    if (start, end) != (block.start, block.end) and block.opening and len(block.opening) < limit // 2:
        limit -= len(block.opening) + len(block.closing) + 2
    whole = {"text": _WHOLE_TEXT, "table": _WHOLE_TABLE}.get(block.kind, _WHOLE_CODE)
    piece = _PIECE_OF_CODE if block.kind == "code" else _PIECE
    if partmap.size(start, end) <= min(whole, limit):
        yield Unit(start, end, heading)
        return
    if (start, end) == (block.start, block.end) and block.opening and len(block.opening) < limit // 2:
        limit -= len(block.opening) + len(block.closing) + 2
    while start < end:
        if len(partmap.lines[start]) > limit:
            for columns in windows(partmap.lines[start], min(_PIECE, limit)):
                yield Unit(start, start + 1, heading, columns)
            start += 1
            continue
        stop = min(end, max(start + 1, partmap.reach(start, min(piece, limit))))
        if stop < end:
            stop = _natural_break(partmap, block, start, stop)
        # Neither a header nor a fence is worth a piece of its own.
        least = block.start + block.opening.count("\n") + 2 if block.opening else 0
        for wider in (min(least, end), end if block.closing and stop == end - 1 else 0):
            if wider > stop and partmap.size(start, wider) <= limit:
                stop = wider
        yield Unit(start, stop, heading)
        start = stop


def _natural_break(partmap: PartMap, block: Block, start: int, stop: int) -> int:
    """Prefer to cut before a list item, after a sentence, or between the outermost parts of code."""
    lines = partmap.lines
    if block.kind == "code":
        gaps = [at for at in range(stop, start + 1, -1) if not lines[at - 1].strip() and lines[at].strip()]
        return min(gaps, key=lambda at: len(lines[at]) - len(lines[at].lstrip()), default=stop)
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
