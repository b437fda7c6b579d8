"""Runs of spaces in code. The parser folds two into one, though the words keep their places."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from forage.extraction.pdf.lines import Piece

if TYPE_CHECKING:
    from liteparse.types import ParsedPage, TextItem

    WordParser = Callable[[Sequence[int]], Sequence[ParsedPage]]

# With fewer pieces than this, the narrowest may itself have lost a space.
_ENOUGH_SAMPLES = 8


def restore_spaces(pieces: Mapping[int, Sequence[Piece]], parse_words: WordParser) -> None:
    """Asking for the places of words costs time, so only pages with code too wide for its letters do."""
    code = [(number, p) for number, some in pieces.items() for p in some if p.mono and p.text.isascii()]
    pitches: dict[tuple[str, float], list[float]] = {}
    for _, piece in code:
        pitches.setdefault((piece.font, piece.size), []).append((piece.right - piece.left) / len(piece.text))
    usual = {
        face: sorted(some)[len(some) // 3] if len(some) >= _ENOUGH_SAMPLES else 0.0
        for face, some in pitches.items()
    }
    wide = {
        (number, piece.left, piece.top): piece
        for number, piece in code
        if " " in piece.text
        and piece.right - piece.left > (len(piece.text) + 0.6) * usual[piece.font, piece.size]
    }
    for page in parse_words(sorted({number for number, _, _ in wide})) if wide else ():
        for item in page.text_items:
            if found := wide.get((page.page_num, item.x, item.y)):
                found.text = _respaced(found.text, item)


def _respaced(text: str, item: TextItem) -> str:
    words = item.words
    if not words or " ".join(word.text for word in words) != text:
        return text
    pitch = max(sum(word.width for word in words) / sum(len(word.text) for word in words), 1.0)
    gaps = (round((word.x - before.x - before.width) / pitch - 0.25) for before, word in pairwise(words))
    spaced = (" " * min(max(gap, 1), 200) + word.text for gap, word in zip(gaps, words[1:], strict=True))
    return words[0].text + "".join(spaced)
