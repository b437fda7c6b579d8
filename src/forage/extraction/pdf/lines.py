"""Pieces of text on a page, and the lines that they form. Units are points, from the top left."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from forage.core.patterns import regex

# Scripts written without spaces between words.
UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
# A gap of this many ems parts two cells; justified prose rarely stretches a space so far.
_CELL_GAP = 1.1
_WORD_GAP = 0.12
_CUT_ADDRESS = regex(r"(?:://|www\b)\S*$")
_REST_OF_ADDRESS = regex(r"[a-z0-9][\w-]*(?:/|\.\w)|(?:com|org|net|html?|pdf)\b")
_BY_LEFT = attrgetter("left")
_BY_LEVEL = attrgetter("top")


@dataclass(slots=True, eq=False)
class Piece:
    """A run of text, or, when `table` is set, a whole table already written as Markdown."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    font: str = ""
    bold: bool = False
    mono: bool = False
    table: bool = False

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Line:
    """Pieces side by side. `cells` are the same text, cut at wide gaps."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = self.cells = pieces
        main = pieces[0]
        self.text, self.bold, self.mono = main.text, main.bold, main.mono
        if len(pieces) > 1:
            self.pieces = sorted(pieces, key=_BY_LEFT)
            main = max(pieces, key=lambda piece: len(piece.text))
            self.cells = _cells(self.pieces, main.size)
            self.text = " ".join([cell.text for cell in self.cells])
            self.bold = main.bold and all(piece.bold or len(piece.text) < 3 for piece in pieces)
            self.mono = main.mono and all(piece.mono or piece.text.isdigit() for piece in pieces)
        self.size, self.font, self.table = main.size, main.font, main.table
        self.left, self.right = self.cells[0].left, self.cells[-1].right
        self.top, self.bottom = main.top, main.bottom


def _cells(pieces: Sequence[Piece], size: float) -> list[Piece]:
    cells: list[Piece] = []
    for piece in pieces:
        if not cells or (gap := piece.left - cells[-1].right) > _CELL_GAP * size:
            cells.append(
                Piece(piece.text, piece.left, piece.right, piece.top, piece.bottom, size, mono=piece.mono)
            )
        else:
            cell = cells[-1]
            cell.text += " " + piece.text if gap > _WORD_GAP * size else piece.text
            cell.right = max(cell.right, piece.right)
    return cells


def rows(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Pieces grouped by height on the page, top first; raised and lowered text stays with its row."""
    grouped: list[list[Piece]] = []
    anchor: Piece | None = None
    for piece in sorted(pieces, key=_BY_LEVEL):
        if anchor and piece.top < anchor.bottom and not piece.table and not anchor.table:
            overlap = min(anchor.bottom, piece.bottom) - max(anchor.top, piece.top)
            if overlap > 0.45 * min(anchor.bottom - anchor.top, piece.bottom - piece.top):
                grouped[-1].append(piece)
                if len(piece.text) > len(anchor.text):
                    anchor = piece
                continue
        grouped.append([piece])
        anchor = piece
    return grouped


def median(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


def lines_of(pieces: Iterable[Piece]) -> list[Line]:
    return [Line(row) for row in rows(pieces)]


@dataclass(frozen=True)
class Type:
    size: float
    font: str


def body_type(pieces: Iterable[Piece]) -> Type:
    """The type in which most of the prose is set."""
    widths: defaultdict[tuple[float, str], float] = defaultdict(float)
    for piece in pieces:
        widths[piece.size, piece.font] += 1 if piece.mono else piece.right - piece.left
    return Type(*max(widths, key=widths.__getitem__, default=(10.0, "")))


class Joiner:
    """Joins wrapped lines, using the document's own words to tell a compound from a word cut in two."""

    _EDGES = ".,;:!?()[]\"'"

    def __init__(self, pieces: Sequence[Piece]) -> None:
        # A line's first word may be half of one, so it is no evidence.
        words = set(" ".join([piece.text.partition(" ")[2] for piece in pieces]).lower().split())
        self._words = {word.strip(self._EDGES) for word in words}
        ends = [piece.text[-2:] for piece in pieces if len(piece.text) > 30]
        cuts = sum(end[1] == "-" and end[0].islower() for end in ends)
        self._hyphenates = cuts >= max(2, len(ends) / 60)

    def join(self, texts: Iterable[str]) -> str:
        parts: list[str] = []
        for text in texts:
            if parts:
                parts[-1] = self._open_end(parts[-1], text)
            parts.append(text)
        return "".join(parts)

    def _open_end(self, before: str, after: str) -> str:
        end = before[-1:]
        if end == "\xad":
            return before[:-1]
        if end > "\u2fff" and re.match(f"[{UNSPACED}]", end) and after[:1] > "\u2fff":
            return before
        if end == "." and _CUT_ADDRESS.search(before[-200:]) and _REST_OF_ADDRESS.match(after):
            return before
        if end not in "-/_" or before[-2:-1] in ("", " "):
            return before + " "
        word, rest = before.rpartition(" ")[2], after.partition(" ")[0]
        if end != "-" or "://" in word:
            return before + " " * ("://" in word and end == "/" and rest.isalpha())
        head, tail = word[:-1].lstrip(self._EDGES), rest.rstrip(self._EDGES)
        if tail in ("and", "or") and (head + tail).lower() not in self._words:
            return before + " "
        return before[:-1] if self._was_cut(head, tail) else before

    def _was_cut(self, head: str, tail: str) -> bool:
        if not (head[-1:].isalpha() and tail[:1].isalpha()):
            return False
        first, second = head.lower(), tail.lower()
        if f"{first}-{second}" in self._words:
            return False
        if first + second in self._words:
            return True
        both_words = len(first) > 2 and len(second) > 3 and first in self._words and second in self._words
        return self._hyphenates and head[-1].islower() and tail[0].islower() and not both_words
