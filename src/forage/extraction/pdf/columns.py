"""Reading order: cutting a page along the gutters between its columns of prose."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from forage.extraction.pdf.lines import Line, Piece, lines_of

# A line of prose is at least this many ems wide; a table's cell seldom is.
_PROSE_EMS = 11
_MAX_DEPTH = 8
_STEP = 2


def regions(pieces: Sequence[Piece], size: float, depth: int = 0) -> list[list[Line]]:
    """The page's lines in reading order, one list for each column or full-width stretch."""
    if not pieces:
        return []
    cut = find_columns(pieces, size) if depth < _MAX_DEPTH else None
    if cut is None:
        return [lines_of(pieces)]
    left, right = cut
    taken = {*left, *right}
    top = min(piece.top for piece in taken)
    above = [piece for piece in pieces if piece not in taken and piece.top < top]
    below = [piece for piece in pieces if piece not in taken and piece.top >= top]
    return [lines for part in (above, left, right, below) for lines in regions(part, size, depth + 1)]


def find_columns(pieces: Sequence[Piece], size: float) -> tuple[list[Piece], list[Piece]] | None:
    """The two sides of the longest gutter that has columns on both sides, rather than a table's cells."""
    if not (gutters := _gutters(pieces, size)):
        return None
    ordered = sorted(pieces, key=lambda piece: piece.top + piece.bottom)
    cuts = [cut for x in gutters for cut in _stretches(ordered, x, size / 4)]
    cuts.sort(key=lambda cut: -sum([len(piece.text) for side in cut for piece in side]))
    return next((cut for cut in cuts if _are_columns(*cut)), None)


def _gutters(pieces: Sequence[Piece], size: float) -> list[float]:
    """Where less text passes than on either side."""
    lefts = [piece.left for piece in pieces]
    start, end = min(lefts), max([piece.right for piece in pieces])
    margin = int(8 * size / _STEP)
    if len(pieces) < 5 or end - start < 2 * _PROSE_EMS * size or max(lefts) < start + margin * _STEP:
        return []
    steps = [0] * (int((end - start) / _STEP) + 2)
    for piece in pieces:
        steps[int((piece.left - start) / _STEP)] += 1
        steps[int((piece.right - start) / _STEP) + 1] -= 1
    cover = list(accumulate(steps))
    # Only the steps at which the cover changes can be its peaks, or begin its dips.
    changes = [at for at, step in enumerate(steps) if step]
    levels = [cover[at] for at in changes]
    walls = map(min, accumulate(levels, max), reversed(list(accumulate(reversed(levels), max))))
    depths = {at: wall - cover[at] for at, wall in zip(changes, walls, strict=True)}
    found: list[float] = []
    inner = [at for at in changes if margin <= at < len(cover) - margin and depths[at] >= 2 and steps[at] < 0]
    for at in sorted(inner, key=depths.__getitem__, reverse=True):
        last = at
        while last + 1 < len(cover) and cover[last + 1] == cover[at]:
            last += 1
        x = start + (at + last + 1) / 2 * _STEP
        if all(abs(x - other) > 2 * size for other in found):
            found.append(x)
            if len(found) == 4:
                break
    return found


def _stretches(ordered: Sequence[Piece], x: float, reach: float) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """The text on each side of `x`, between one line that crosses it and the next."""
    left: list[Piece] = []
    right: list[Piece] = []
    floor = float("-inf")
    for piece in ordered:
        if piece.left < x + reach and piece.right > x - reach:
            if len(left) > 1 and right:
                yield _above(left, piece.top), _above(right, piece.top)
            left, right, floor = [], [], max(floor, piece.bottom)
        elif piece.top + piece.bottom > 2 * floor:
            (left if piece.right < x else right).append(piece)
    if len(left) > 1 and right:
        yield left, right


def _above(pieces: list[Piece], limit: float) -> list[Piece]:
    return [piece for piece in pieces if piece.middle < limit]


def _are_columns(left: Sequence[Piece], right: Sequence[Piece]) -> bool:
    if not left or not right or len(left) + len(right) < 4:
        return False
    sides = lines_of(left), lines_of(right)
    (fewer, fewer_share), (more, more_share) = sorted(_prose(side) for side in sides)
    if fewer >= 8 or (fewer >= 2 and more >= 3 and min(fewer_share, more_share) >= 0.6):
        return True
    if more < 3 or more_share < 0.6:
        return False
    # Prose beside a figure or a table has baselines of its own; a term beside its definition shares one.
    shorter, longer = sorted(sides, key=len)
    baselines = {round(line.bottom) + slack for line in longer for slack in (-1, 0, 1)}
    shared = sum(round(line.bottom) in baselines and not line.table for line in shorter)
    return more >= 5 and shared < 0.6 * len(shorter)


def prose_share(lines: Sequence[Line]) -> float:
    return _prose(lines)[1]


def _prose(lines: Sequence[Line]) -> tuple[int, float]:
    """How many of the lines are prose, and their share of the text."""
    cells = [cell for line in lines if not line.table for cell in line.cells]
    long = [cell for cell in cells if cell.right - cell.left >= _PROSE_EMS * cell.size and not cell.mono]
    total = sum(len(cell.text) for cell in cells)
    return len(long), sum(len(cell.text) for cell in long) / total if total else 0.0
