"""What each block's own text, links and tag are like."""

import numpy as np

from forage.extraction.html.blocks import BOLD, ITALIC, Block, Kind
from forage.extraction.html.page import Page
from forage.extraction.html.selection import words
from forage.extraction.html.selection.arrays import Floats, ints, numbered, running
from forage.extraction.html.selection.cues import TEXT_CUES

# Of a long block only the two ends are read, which say most about its role.
_OPENING, _CLOSING = 180, 60
_ENDINGS = {
    **dict.fromkeys(".。।", 1),
    **dict.fromkeys("\"'”“»’」)", 2),
    **dict.fromkeys("!！?？؟", 3),
    **dict.fromkeys(":：", 4),
    **dict.fromkeys("…]>›→", 5),
}
_STYLES = np.array([[BOLD], [ITALIC], [4]])  # The last stands for a link.
_CATEGORIES = np.arange(1, 6)[:, None]
_TOPIC_BITS, _TOPIC_LETTERS = 14, 5
# Rows of `sums`.
SIZE, LINKED, PROSE, MARKS, HEADINGS, FIGURES, DIGITS, REPEATED, CLUTTER, PRICES, ON_TOPIC = range(11)
_CLUTTER_KINDS = TEXT_CUES.row["reader"]  # The kinds before this one.


def _overlap(texts: list[str], other: str, longest: int) -> Floats:
    """1 for a block that is part of `other` or opens with it."""
    other = " ".join(other[:400].split())
    if len(other) < 4:
        return np.zeros(len(texts))
    opening = other[:40]
    found = [len(text) > 7 and (text[:longest] in other or opening in text) for text in texts]
    return np.fromiter(found, np.float64, len(texts))


def _targets(blocks: list[Block], url: str) -> Floats:
    """Where each block's last link leads, the length of its address, and how many blocks share it."""
    host = url.partition("://")[2].partition("/")[0].removeprefix("www.")
    linking, targets, reach = [], [], []
    for index, block in enumerate(blocks):
        if block.linked:
            target = ""
            for _, target in reversed(block.styles):
                if target:
                    break
            linking.append(index)
            targets.append(target)
            if "//" in target[:8]:
                reach.append(3 if host in target[:60] else 4)
            else:
                reach.append(1 if target[:1] == "#" else 2 if ":" in target[:11] else 3)
    rows, first = np.zeros((3, len(blocks))), numbered(targets)
    rows[:, ints(linking)] = ints(reach), ints(list(map(len, targets))), np.bincount(first)[first]
    return np.concatenate([rows[0] == _CATEGORIES[:4], rows[1:]])


class TextMeasures:
    """`title` is the position of the page's own heading, or -1."""

    def __init__(self, page: Page) -> None:
        blocks, about = page.layout.blocks, page.metadata
        self.count = count = len(blocks)
        self.position = np.arange(count)
        whole = [block.text for block in blocks]
        most = _OPENING + _CLOSING
        texts = [text if len(text) <= most else f"{text[:_OPENING]} {text[-_CLOSING:]}" for text in whole]
        length = ints(list(map(len, whole)))
        self.kind = ints([block.kind for block in blocks])
        self.level = ints([block.level for block in blocks])
        self.box = ints([block.box.index for block in blocks])
        edges = [(b.styles[0], b.styles[-1]) if b.styles else ((0, ""), (0, "")) for b in blocks]
        opens, closes = (
            ints([style[0] & (BOLD | ITALIC) | (4 if style[1] else 0) for style in side])
            for side in zip(*edges, strict=True)
        )
        ending = ints([_ENDINGS.get(text[-1:], 0) for text in texts])

        self.words = cut = words.cut(texts)
        read = np.minimum(length, most + 1) + 1
        owner = (self.position * 8).repeat(read)
        classes = np.bincount(owner + cut.classes[: len(owner)], minlength=8 * count).reshape(-1, 8).T / read
        self.size = size = np.maximum(length, 1) * (1 + 2 * classes[words.WIDE])
        marks = classes[words.STOP] + classes[words.COMMA]
        link_share = np.minimum(ints([block.linked for block in blocks]) / np.maximum(length, 1), 1)
        self.linked = link_share * size
        self.prose = (size - self.linked) * ((size > 80) & (link_share < 0.5))
        self.heading = heading = self.kind == Kind.HEADING
        self.figures = np.bincount(ints([at for at, _ in page.layout.figures]), minlength=count + 1)[:count]
        first_copy = numbered(texts)
        copies = np.bincount(first_copy)[first_copy]

        self.cues, first_cue = TEXT_CUES.find(cut)
        # "Read also:" and a link.
        self.teasers = (self.cues[TEXT_CUES.row["related"]] > 0) & (first_cue < 2) & (link_share > 0.5)
        self.clutter = np.minimum(self.cues[:_CLUTTER_KINDS].sum(axis=0) * 30 / (size + 20), 1)
        on_topic, echoed = self._topics(f"{about.title[:300]} {about.description[:400]}")
        counted = [size, self.linked, self.prose, marks * size, heading, self.figures]
        counted += [classes[words.DIGIT] * size, size * (copies > 1), self.clutter]
        counted += [self.cues[TEXT_CUES.row["price"]] > 0, on_topic * size]
        self.sums = running(np.array(counted))
        self.total = self.sums[:, -1:] + 1

        in_title = _overlap(texts, about.title, 60)
        titles, matching = np.flatnonzero(self.level == 1), np.flatnonzero(in_title * heading)
        self.title = int(next(iter([*matching[self.level[matching] == 1], *titles[:1], *matching[:1]]), -1))
        # These also describe a block's neighbours to it.
        self.outline = np.array([size, link_share, heading, ending == 1, self.clutter, self.figures])
        self.rows = [
            *(self.level, self.kind == _CATEGORIES, ending == _CATEGORIES, self.level == 1),
            *(ints([len(block.pieces) for block in blocks]), np.array(page.chrome)),
            *(opens & _STYLES > 0, closes & _STYLES > 0, size - self.linked),
            *(classes[words.STOP : words.SMALL], classes[words.STOP] * size, marks),
            *(copies, first_copy < self.position, self.cues, first_cue, _targets(blocks, page.url)),
            *(in_title, _overlap(texts, about.description, 50), on_topic, echoed),
        ]

    def _topics(self, summary: str) -> tuple[Floats, Floats]:
        """The share of each block's longer words that the summary has too, and that other prose has."""
        cut, slots = self.words, 1 << _TOPIC_BITS
        telling = cut.length >= _TOPIC_LETTERS
        slot, owner = (cut.key[telling] >> (32 - _TOPIC_BITS)).astype(np.intp), cut.owner[telling]
        count = np.bincount(owner, minlength=self.count) + 1
        said, own = np.zeros(slots, bool), words.cut([summary])
        said[own.key[own.length >= _TOPIC_LETTERS] >> (32 - _TOPIC_BITS)] = True
        in_prose = (self.prose > 0)[owner]
        echoed = np.bincount(slot[in_prose], minlength=slots)[slot] > in_prose
        return np.bincount(owner, said[slot], self.count) / count, np.bincount(
            owner, echoed, self.count
        ) / count
