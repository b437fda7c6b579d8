"""What each block's own text and tag are like."""

import numpy as np
from numpy.typing import NDArray

from forage.extraction.html.blocks import BOLD, ITALIC, Kind
from forage.extraction.html.page import Page
from forage.extraction.html.selection.arrays import Floats, Ints, numbered, running

_OWN_TAGS = (("p",), ("li",), ("td", "th"), ("figcaption", "caption"), ("dd", "dt"), ("div",))
_OWN_TAG = {tag: number + 1 for number, tags in enumerate(_OWN_TAGS) for tag in tags}
_STOP, _COMMA, _DIGIT, _CAPITAL, _WIDE = range(1, 6)


def _character_classes() -> NDArray[np.uint8]:
    classes = np.zeros(1 << 16, np.uint8)
    classes[0x2E80:0xD7B0] = _WIDE
    classes[ord("0") : ord("9") + 1] = _DIGIT
    for first, last in ("AZ", "ÀÞ", "ΑΩ", "АЯ"):
        classes[ord(first) : ord(last) + 1] = _CAPITAL
    for kind, characters in ((_STOP, ".!?。！？।؟"), (_COMMA, ",;，、；،")):
        classes[[ord(character) for character in characters]] = kind
    return classes


_CLASSES = _character_classes()


def _characters(texts: list[str], length: Ints) -> tuple[Floats, Floats]:
    """How many characters of each class each block has, and whether it ends a sentence."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    classes = _CLASSES.take(points, mode="clip")
    ends = np.cumsum(length)
    counts = [np.add.reduceat(classes == kind, ends - length, dtype=np.int32) for kind in range(1, 6)]
    return np.array(counts, np.float64), (classes[ends - 1] == _STOP).astype(np.float64)


def _overlap(texts: list[str], other: str, longest: int) -> Floats:
    """1 for a block that is part of `other` or opens with it."""
    other = " ".join(other[:400].split())
    if len(other) < 4:
        return np.zeros(len(texts))
    opening = other[:40]
    return np.array(
        [(len(text) > 7 and text[:longest] in other) or opening in text[:400] for text in texts], np.float64
    )


class TextMeasures:
    """`sums` are running totals of size, links, prose, punctuation, headings, figures, digits and repeats.

    `title` is the position of the page's own heading, or -1.
    """

    def __init__(self, page: Page) -> None:
        blocks = page.layout.blocks
        self.count = count = len(blocks)
        self.texts = texts = [block.text for block in blocks]
        self.position = np.arange(count)
        length, links, self.kind, self.level, self.box, pieces, style, tag = np.array(
            [
                (
                    len(block.text),
                    block.linked,
                    block.kind,
                    block.level,
                    block.box.index,
                    len(block.pieces),
                    block.styles[0][0] if block.styles else 0,
                    _OWN_TAG.get(block.box.tag, 0),
                )
                for block in blocks
            ],
            np.intp,
        ).T
        (stops, commas, digits, capitals, wide), ends_sentence = _characters(texts, length)
        self.size = size = length + 2 * wide
        link_share = np.minimum(links / length, 1)
        self.linked = link_share * size
        self.prose = np.where((size > 80) & (link_share < 0.5), size - self.linked, 0)
        self.heading = heading = (self.kind == Kind.HEADING).astype(np.float64)
        self.figures = np.bincount([index for index, _ in page.layout.figures], minlength=count + 1)[:count]
        first_copy = numbered(texts)
        copies = np.bincount(first_copy)[first_copy]
        marks = stops + commas
        counted = [size, self.linked, self.prose, marks, heading, self.figures, digits, size * (copies > 1)]
        self.sums = running(np.array(counted))
        self.total = self.sums[:, -1:] + 1

        in_title = _overlap(texts, page.metadata.title, 60)
        titles, matching = np.flatnonzero(self.level == 1), np.flatnonzero(in_title * heading)
        self.title = int(next(iter([*matching[self.level[matching] == 1], *titles[:1], *matching[:1]]), -1))
        # These four also describe a block's neighbours to it.
        self.outline = np.array([size, link_share, self.level, ends_sentence])
        self.rows = [
            *(self.kind, tag, pieces, style & (BOLD | ITALIC), self.figures, page.chrome, in_title),
            *(
                stops,
                commas,
                marks / size,
                digits / size,
                capitals / size,
                copies,
                first_copy < self.position,
            ),
            _overlap(texts, page.metadata.description, 50),
        ]
