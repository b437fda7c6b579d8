"""Tables: checking those that liteparse found, and finding aligned rows that it missed."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

from forage.core.patterns import regex
from forage.core.text import printable
from forage.extraction.pdf.columns import find_columns, prose_share
from forage.extraction.pdf.lines import Joiner, Line, Piece, lines_of, median, rows

if TYPE_CHECKING:
    from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell

Grid = list[list[str]]

_CAPTION = regex(r"(?:Table|Tab\.|Fig(?:ure|\.)?|Listing)\s*[A-Z]?[\dIVX]", re.IGNORECASE)


def is_caption(text: str) -> bool:
    return _CAPTION.match(text) is not None


def with_tables(
    pieces: list[Piece], blocks: Sequence[LayoutBlock], size: float, joiner: Joiner
) -> list[Piece]:
    """`pieces`, with the text of each believable table replaced by one piece."""
    for block in blocks:
        if (box := block.bbox) is None:
            continue
        cells = [*([block.header] if block.header else []), *(block.rows or [])]
        inside = _within(pieces, box.x - 1, box.y, box.x + box.width + 1, box.y + box.height)
        if not _believable(cells, inside, size):
            continue
        columns = _column_spans(cells)
        if beside := _left_out(pieces, inside, box):
            inside += beside
            grid = _aligned_grid(lines_of(inside), joiner)
            if not grid:
                continue
        else:
            grid = _ruled_grid(cells, columns, inside, joiner)
            if header := _header_above(pieces, box, columns):
                grid[:0] = _printed(header, columns)
                inside += header
        taken = set(inside)
        pieces = [piece for piece in pieces if piece not in taken] + [_as_piece(grid, inside, size)]
    return pieces


def _within(pieces: Sequence[Piece], left: float, top: float, right: float, bottom: float) -> list[Piece]:
    return [
        piece
        for piece in pieces
        if top <= (piece.top + piece.bottom) / 2 <= bottom
        and left <= (piece.left + piece.right) / 2 <= right
        and not piece.table
    ]


def _ink(text: str) -> str:
    return "".join(text.split()).replace("-", "")


def _believable(cells: Sequence[Sequence[LayoutCell]], inside: Sequence[Piece], size: float) -> bool:
    """liteparse also takes boxed prose, two columns of prose and indented code for tables."""
    if len(cells) < 2 or not inside or sum(sum(bool(cell.text) for cell in row) > 1 for row in cells) < 2:
        return False
    texts = [cell.text for row in cells for cell in row]
    total = sum(len(piece.text) for piece in inside)
    if sum(len(piece.text) for piece in inside if piece.mono) > 0.7 * total:
        return False
    # The table stands in for these pieces, so it must hold all of their text and no other.
    if Counter(_ink("".join(piece.text for piece in inside))) != Counter(_ink("".join(texts))):
        return False
    if any(is_caption(piece.text) and len(piece.text) > 20 for piece in rows(inside)[0]):
        return False
    whole = "\n".join(map(_ink, texts))
    torn = [piece for piece in inside if _ink(piece.text) not in whole]
    if sum(len(p.text) for p in torn if len(re.findall(r"[^\W\d]{2,}", p.text)) >= 5) > 0.15 * total:
        return False
    wordy = [text for text in texts if text.count(" ") >= 5]
    mid_sentence = sum(text[0].islower() for text in wordy) > 0.3 * len(wordy)
    return not ((mid_sentence or max(map(len, texts)) > 800) and find_columns(inside, size))


def _left_out(pieces: Sequence[Piece], inside: Sequence[Piece], box: AnnotationRect) -> list[Piece]:
    """Cells beside the table, on its own baselines: columns that liteparse missed."""
    taken, levels = set(inside), {round(piece.middle / 3) + slack for piece in inside for slack in (-1, 0, 1)}
    level = [p for p in _within(pieces, -math.inf, box.y, math.inf, box.y + box.height) if p not in taken]
    found: list[Piece] = []
    for side in ([p for p in level if p.left < box.x], [p for p in level if p.left >= box.x]):
        lines = lines_of(side)
        aligned = sum(round(line.pieces[0].middle / 3) in levels for line in lines)
        if aligned >= max(2, 0.8 * len(lines)) and prose_share(lines) < 0.4:
            found += side
    return found


def _column_spans(cells: Sequence[Sequence[LayoutCell]]) -> list[tuple[float, float]]:
    """Where each column's cells usually begin and end."""
    spans = []
    for column in zip_longest(*cells):
        boxes = [cell.bbox for cell in column if cell and cell.bbox]
        lefts, rights = [box.x for box in boxes], [box.x + box.width for box in boxes]
        spans.append((median(lefts), median(rights)) if boxes else (math.inf, math.inf))
    return spans


def _printed(pieces: Sequence[Piece], columns: Sequence[tuple[float, float]]) -> Grid:
    """The text of each printed line, column by column."""
    grid = []
    for row in rows(pieces):
        parts: list[list[Piece]] = [[] for _ in columns]
        for piece in row:
            overlaps = [min(right, piece.right) - max(left, piece.left) for left, right in columns]
            parts[overlaps.index(max(overlaps))].append(piece)
        grid.append([Line(part).text if part else "" for part in parts])
    return grid


def _ruled_grid(
    cells: Sequence[Sequence[LayoutCell]],
    columns: Sequence[tuple[float, float]],
    inside: Sequence[Piece],
    joiner: Joiner,
) -> Grid:
    """liteparse's rows, cut into several where it merged records that no rule separates."""
    printed = deque(_printed(inside, columns))
    grid: Grid = []
    for row in cells:
        wanted = [_ink(cell.text) for cell in row]
        missing, lines = sum(map(len, wanted)), []
        while printed and missing > 0:
            lines.append(printed.popleft())
            missing -= len(_ink("".join(lines[-1])))
        if [_ink("".join(column)) for column in zip(*lines, strict=True)] == wanted:
            grid += _unwrapped(lines, joiner, cautious=True)
        else:
            grid.append([printable(cell.text) for cell in row])
    # It also cuts a wrapped cell into rows.
    records = grid[:1]
    for line in grid[1:]:
        filled = [text for text in line if text]
        wrapped = 0 < len(filled) < len(line) == len(records[-1]) and all(map(_continues, filled))
        if (
            wrapped
            and all(above for above, text in zip(records[-1], line, strict=True) if text)
            and (not line[0] or line[0][0] == "(" or not _continues(records[-1][0]))
        ):
            records[-1] = [joiner.join(filter(None, pair)) for pair in zip(records[-1], line, strict=True)]
        else:
            records.append(line)
    return records


def _continues(text: str) -> bool:
    return text[0].islower() or text[0] == "("


def _unwrapped(printed: Grid, joiner: Joiner, *, cautious: bool) -> Grid:
    """Printed lines as records. A line that only continues cells joins the one above.

    `cautious` is for lines within one ruled row, which are a single record unless they clearly are not.
    """
    records: list[list[list[str]]] = []
    for line in printed:
        filled = [text for text in line if text]
        fresh = [text for text in filled if not _continues(text)]
        if not records:
            starts = True
        elif cautious:
            above = records[-1]
            stacked = sum(bool(text and cell) for text, cell in zip(line, above, strict=True))
            starts = len(fresh) == len(filled) >= max(2, len(line) / 2) and (
                any(text[0].isdigit() or text[0] in "-<" for text in filled[1:]) or len(filled) == len(line)
            )
            starts = starts and (stacked > 1 or bool(line[0] and above[0]))
        else:
            starts = bool(fresh) and (len(filled) > 1 or bool(line[0]))
            starts = starts or (bool(line[0]) and len(filled) > max(1, len(line) / 2))
        if starts:
            records.append([[] for _ in line])
        for cell, text in zip(records[-1], line, strict=True):
            if text:
                cell.append(text)
    return [[joiner.join(cell) for cell in record] for record in records]


def _header_above(
    pieces: Sequence[Piece], box: AnnotationRect, columns: Sequence[tuple[float, float]]
) -> list[Piece]:
    """The line above the table, if it has a cell over each column."""
    near = rows(_within(pieces, box.x - 30, box.y - 24, box.x + box.width + 60, box.y))
    if not near or is_caption(Line(near[-1]).text):
        return []
    row = sorted(near[-1], key=lambda piece: piece.left)
    parted = sum(after.left - before.right > 0.8 * after.size for before, after in pairwise(row))
    return row if parted == len(columns) - 1 and all(_printed(row, columns)[0]) else []


def _as_piece(grid: Grid, pieces: Sequence[Piece], size: float) -> Piece:
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    top, bottom = min(piece.top for piece in pieces), max(piece.bottom for piece in pieces)
    return Piece(_markdown(grid), left, right, top, bottom, size, table=True)


def _markdown(grid: Grid) -> str:
    width = max(map(len, grid))
    padded = [[*row, *[""] * (width - len(row))] for row in grid if any(row)]
    used = [index for index in range(width) if any(row[index] for row in padded)]
    lines = [
        "| " + " | ".join(" ".join(row[index].split()).replace("|", "\\|") for index in used) + " |"
        for row in padded
    ]
    return "\n".join([lines[0], "|" + "---|" * len(used), *lines[1:]])


def aligned_table(lines: Sequence[Line], start: int, joiner: Joiner) -> tuple[str, int] | None:
    """A table of aligned cells that begins at `lines[start]`, and the index of the line after it."""
    if not _is_row(lines[start]):
        return None
    width = max(line.right for line in lines[start : start + 8]) - lines[start].left
    end = start + 1
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        if line.table or line.mono or is_caption(line.text) or line.top - above.bottom > 2 * line.size:
            break
        if _is_row(line):
            end = index + 1
        elif abs(line.size - lines[start].size) > 0.5 or index - end > 6:
            break
        elif line.left > lines[start].left + 2 * line.size and line.top - above.bottom < 0.6 * line.size:
            end += end == index
        elif line.right - line.left > 0.55 * width:
            break
    grid = _aligned_grid(lines[start:end], joiner)
    return (_markdown(grid), end) if grid else None


def _aligned_grid(lines: Sequence[Line], joiner: Joiner) -> Grid:
    full = [line for line in lines if len(line.cells) > 1]
    edges = _column_edges(full)
    if not edges or len(full) < (2 if len(edges) > 1 else 3):
        return []
    printed = [[""] * (len(edges) + 1) for _ in lines]
    for line, texts in zip(lines, printed, strict=True):
        for index, pieces in _by_column(line, edges).items():
            texts[index] = Line(pieces).text
    return _unwrapped(printed, joiner, cautious=False)


def _is_row(line: Line) -> bool:
    if len(line.cells) < 2 or line.mono:
        return False
    # A list's marker and a heading's number stand apart from their text too.
    return len(line.cells) > 2 or not re.fullmatch(r"[^\w\s]|\[\d+\]|\(?\w{1,2}[.)]", line.cells[0].text)


def _column_edges(lines: Sequence[Line]) -> list[float]:
    """The gaps that run down the rows. A few cells, such as a header's, may span them."""
    events = sorted(
        event for line in lines for cell in line.cells for event in ((cell.left, 1), (cell.right, -1))
    )
    allowed, cover, edges = len(lines) // 6, 0, list[float]()
    clearest: tuple[int, float] | None = None
    seen = False
    for (x, change), (following, _) in pairwise(events):
        cover += change
        if cover > allowed:
            if seen and clearest:
                edges.append(clearest[1])
            seen, clearest = True, None
        elif following - x > 2 and (clearest is None or cover <= clearest[0]):
            clearest = cover, following - 1
    return edges


def _by_column(line: Line, edges: Sequence[float]) -> dict[int, list[Piece]]:
    columns: dict[int, list[Piece]] = {}
    for piece in line.pieces:
        columns.setdefault(
            bisect_right(edges, piece.left + min(piece.size, (piece.right - piece.left) / 2)), []
        ).append(piece)
    return columns
