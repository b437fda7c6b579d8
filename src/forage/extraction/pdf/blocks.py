"""A column's lines as headings, paragraphs, list items, code and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from textwrap import indent
from typing import Literal

from forage.core.patterns import regex
from forage.extraction.pdf.lines import Joiner, Line, Type, median
from forage.extraction.pdf.tables import aligned_table, is_caption

BULLET = regex(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶\uf000-\uf8ff]\s*|- (?=\S)")
_NUMBERED = regex(r"(?:\d{1,3}[.)]|\(\w{1,3}\)|[a-z]\)|\[\d{1,3}\]|\*+) ")
_SECTION_NUMBER = regex(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.? +[^\W\d]")
_FINISHED = regex(r"[.!?:。！？：][\"')\]]*$")
_LEADER = regex(r"(?: ?\.){5,} ?")
_COMMENT = ("#", "//", "/*", "*", "--", "%", ";", "...", "{", "}")
_HEADING_CHARS = 200
_DEEPEST_INDENT = 32


@dataclass(slots=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "code", "table"]
    text: str
    size: float
    # Of code: where its least indented line begins, and the width of a letter.
    margin: float = 0.0
    pitch: float = 0.0


def continue_code(above: Block, below: Block) -> None:
    """Give back its indentation to code that a page's end cut off from the lines above."""
    if above.kind == below.kind == "code" and above.size == below.size:
        depth = (below.margin - above.margin) / above.pitch
        if 0 < round(depth) <= _DEEPEST_INDENT and abs(depth - round(depth)) < 0.15:
            below.text, below.margin = indent(below.text, " " * round(depth)), above.margin


def _has_leader(text: str) -> bool:
    return text.count(".") >= 5 and _LEADER.search(text) is not None


def is_finished(text: str) -> bool:
    return _FINISHED.search(text[-4:]) is not None


class Column:
    def __init__(self, lines: Sequence[Line], body: Type, joiner: Joiner) -> None:
        self._lines, self._body, self._joiner = lines, body.size, joiner
        self._font = body.font
        rights = sorted(line.right for line in lines)
        self._right = rights[len(rights) * 9 // 10]
        gaps = sorted(
            (below.bottom - above.bottom) / below.size
            for above, below in pairwise(lines)
            if above.size == below.size and not (above.mono or below.mono)
        )
        self._leading = min(max(gaps[len(gaps) // 3], 1.15), 2.6) if len(gaps) > 2 else 1.3

    def blocks(self) -> Iterator[Block]:
        lines, start = self._lines, 0
        while start < len(lines):
            line = lines[start]
            if line.table:
                block, end = Block("table", line.text, line.size), start + 1
            elif line.mono:
                end = self._code_end(start)
                block = _code(lines[start:end])
            elif (end := self._heading_end(start)) > start:
                block = Block("heading", self._joined(start, end), line.size)
            elif not _has_leader(line.text) and (table := aligned_table(lines, start, self._joiner)):
                block, end = Block("table", table[0], line.size), table[1]
            else:
                end = self._paragraph_end(start)
                text = self._joined(start, end)
                text = _LEADER.sub(" … ", text) if _has_leader(text) else text
                bullet = BULLET.match(text)
                block = Block(
                    "item" if bullet else "paragraph", text[bullet.end() if bullet else 0 :], line.size
                )
            if block.text:
                yield block
            start = end

    def _joined(self, start: int, end: int) -> str:
        return self._joiner.join(line.text for line in self._lines[start:end])

    def _close(self, above: Line, below: Line) -> bool:
        return below.bottom - above.bottom <= (self._leading + 0.3) * max(above.size, below.size)

    def _wraps(self, above: Line, below: Line) -> bool:
        """Whether the first word of `below` had no room on `above`."""
        word = len(below.text.partition(" ")[0]) if below.text[0] < "\u3000" else 2
        return above.right + (word + 3) * (below.right - below.left) / len(below.text) > self._right

    def _code_end(self, start: int) -> int:
        lines, end = self._lines, start + 1
        while end < len(lines) and not lines[end].table:
            line, above = lines[end], lines[end - 1]
            if line.top - above.bottom > 4 * line.size:
                break
            # Listings often set comments and keywords in another face.
            between = end + 1 < len(lines) and lines[end + 1].mono and self._close(line, lines[end + 1])
            codelike = line.pieces[0].mono or line.text.startswith(_COMMENT) or line.text.isdigit()
            mixed = (
                codelike
                and self._close(above, line)
                and (between or line.right < self._right - 4 * line.size)
            )
            if not (line.mono or mixed or (_numbered_next(above, line) and self._close(above, line))):
                break
            end += 1
        return end

    def _stands_out(self, line: Line) -> bool:
        if line.mono or line.table or len(line.cells) > 2:
            return False
        return line.size >= 1.14 * self._body or (line.bold and line.size >= 0.88 * self._body)

    def _set_apart(self, index: int) -> bool:
        """A short line in another face that opens a paragraph: a heading whose font's name says nothing."""
        if index + 1 == len(self._lines):
            return False
        line, below = self._lines[index : index + 2]
        return (
            below.font == self._font
            and all(piece.font != self._font for piece in line.pieces)
            and line.size >= 0.9 * self._body
            and len(line.cells) == 1
            and line.text[0].isupper()
            and not is_finished(line.text)
            and self._wraps(below, below)
            and (index == 0 or not self._close(self._lines[index - 1], line))
        )

    def _heading_end(self, start: int) -> int:
        """The index after a heading that begins at `start`, or `start` when none does."""
        lines, first, end = self._lines, self._lines[start], start + 1
        numbered = _SECTION_NUMBER.match(first.text) is not None and first.size >= self._body
        if not (self._stands_out(first) or (numbered and len(first.cells) <= 2) or self._set_apart(start)):
            return start
        if is_caption(first.text) or BULLET.match(first.text) or _has_leader(first.text):
            return start
        if len(first.cells) == 2 and len(first.cells[0].text) > 10:
            return start
        while end < len(lines) and self._continues_heading(lines[end - 1], lines[end]):
            end += 1
            if end - start > 4:
                return start
        last, text = lines[end - 1], self._joined(start, end)
        large = first.size >= 1.14 * self._body
        if (
            len(text) > _HEADING_CHARS
            or not re.search(r"[^\W\d]{2}", text)
            or text.endswith((",", ";", "。"))
        ):
            return start
        if not large and (text[0].islower() or (text.endswith(".") and len(text) > 50)):
            return start
        # A piece has the face of its first letter, so a run-in heading makes a whole line look bold.
        following = lines[end] if end < len(lines) else None
        if following and following.size == last.size and self._close(last, following):
            runs_on = following.text[0].islower() or self._wraps(last, following)
            if runs_on and not following.table:
                return start
        return end

    def _continues_heading(self, above: Line, below: Line) -> bool:
        same = (above.size, above.bold) == (below.size, below.bold) and self._stands_out(below)
        if not same or below.bottom - above.bottom > 1.6 * below.size or _SECTION_NUMBER.match(below.text):
            return False
        return above.size >= 1.3 * self._body or below.text[0].islower() or self._wraps(above, below)

    def _paragraph_end(self, start: int) -> int:
        end = start + 1
        while end < len(self._lines) and self._continues_paragraph(start, end):
            end += 1
        return end

    def _continues_paragraph(self, start: int, index: int) -> bool:
        above, line = self._lines[index - 1], self._lines[index]
        if line.table or not self._close(above, line) or _has_leader(above.text):
            return False
        finished, wraps = is_finished(above.text), self._wraps(above, line)
        if line.mono:
            hangs = above.text.endswith((",", "(")) or line.text.count(")") > line.text.count("(")
            return wraps and not finished and (hangs or line.left <= above.left + line.size / 2)
        if abs(line.size - above.size) > 0.15 * above.size and not above.mono:
            return False
        if BULLET.match(line.text) and (line.text[0] != "-" or finished or not wraps):
            return False
        if _NUMBERED.match(line.text) and (finished or not wraps or line.left < above.left - 2):
            return False
        if (
            len(line.cells) > 1
            and (finished or not wraps)
            and aligned_table(self._lines, index, self._joiner)
        ):
            return False
        if len(line.cells) > 1 and is_caption(self._lines[start].text):
            return False
        # After a very short line, even a small letter opens something new: an item whose bullet is drawn.
        short = not wraps and above.right - above.left < (self._right - above.left) / 3
        if not finished and ((line.text[0].islower() and not short) or above.text.endswith(("-", ","))):
            return True
        if not wraps or (finished and self._heading_end(index) > index):
            return False
        shift = line.left - above.left
        # A first line may be indented or hanging; after it, a change of margin opens a new paragraph.
        return index == start + 1 or abs(shift) < 0.6 * line.size or (shift > 0 and not finished)


def _numbered_next(above: Line, below: Line) -> bool:
    """Whether the two are consecutive lines of a numbered listing."""
    first, second = (re.match(r"[0-9]{1,4}(?= )", line.text) for line in (above, below))
    return bool(first and second and int(second[0]) == int(first[0]) + 1)


def _code(lines: Sequence[Line]) -> Block:
    """Indentation and blank lines, counted from where the text stands."""
    pieces = [piece for line in lines for piece in line.pieces if piece.mono]
    pitches = sorted((piece.right - piece.left) / len(piece.text) for piece in pieces)
    pitch = max(pitches[len(pitches) // 3], 1.0)
    margin = min(line.left for line in lines)
    steps = [below.bottom - above.bottom for above, below in pairwise(lines)]
    step = min(median(steps), 1.5 * lines[0].size) if steps else 1.0
    out: list[str] = []
    for line, drop in zip(lines, [0.0, *steps], strict=True):
        out += [""] * min(2, round(drop / max(step, 1.0) - 0.15) - 1)
        text, right = "", margin
        for piece in line.pieces:
            gap = round((piece.left - right) / pitch)
            if gap > 0:
                gap = max(1, round((piece.left - margin) / pitch) - len(text))
            text, right = text + " " * min(gap, 200) + piece.text, piece.right
        out.append(text)
    return Block("code", "\n".join(out), lines[0].size, margin, pitch)
