"""The elements around each block, and what they hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forage.extraction.html import hints
from forage.extraction.html.blocks import Layout
from forage.extraction.html.selection import text_measures as t
from forage.extraction.html.selection.arrays import (
    Flags,
    Ints,
    covering,
    covering_rows,
    ints,
    numbered,
    within,
)
from forage.extraction.html.selection.cues import NAME_CUES
from forage.extraction.html.selection.words import cut

_LONGEST_NAMES = 120
_LEVELS = 3
# Enclosing boxes are also picked by the share of the page's text that they hold.
_SHARES = (0.08, 0.3)
# A box with more of the page's prose than this is layout: `has-sidebar` on it marks no sidebar.
_LARGE = 0.5
_REGIONS = (
    "article",
    "aside",
    "form",
    "header",
    "footer",
    "li",
    "blockquote",
    "figure",
    "section",
    "details",
)
_TAGS = (*_REGIONS, "td", "figcaption", "dd", "div", "p")
_TAG = {tag: number for number, tag in enumerate(_TAGS)}
_OWN_TAGS = np.array([[_TAG[tag]] for tag in ("p", "div", "li", "td", "figcaption", "dd")])
_HINTS = np.array([[hints.MAIN], [hints.POST_BODY], [hints.CALLOUT | hints.TAB | hints.NOTES]])
ARTICLE, MAIN, POST = _TAG["article"], len(_REGIONS), len(_REGIONS) + 1


class Containers:
    """Boxes that hold the same blocks form one group; `around[k]` is each block's k-th group.

    `marked[r]` says which boxes are region r, such as an article, and `regions[r]` how many hold each block.
    `names` are the words of each distinct list of names; `box_name` and `inline_name` point into them.
    """

    def __init__(self, layout: Layout, text: t.TextMeasures) -> None:
        boxes, self._text = layout.boxes, text
        self.start, self.end = ints([box.start for box in boxes]), ints([box.end for box in boxes])
        self._parent = ints([(box.parent or box).index for box in boxes])
        self._read_names(layout)
        self._tag = ints([_TAG.get(box.tag, -1) for box in boxes])
        self.marked = np.concatenate(
            [self._tag == np.arange(len(_REGIONS))[:, None], ints([box.hints for box in boxes]) & _HINTS > 0]
        )
        self.regions = covering_rows(self.start, self.end, self.marked, text.count)

        # Wrappers around the same blocks are adjacent in `boxes`, the outermost last.
        outermost = np.ones(len(boxes), bool)
        outermost[:-1] = (self.start[1:] != self.start[:-1]) | (self.end[1:] != self.end[:-1])
        self.group = outermost.cumsum() - outermost
        self.group_start, self.group_end = self.start[outermost], self.end[outermost]
        self._group_parent = self.group[self._parent[outermost]]
        self._group_style = self._style[outermost]
        self._held = within(text.sums, self.group_start, self.group_end)
        self._members = self.group_end - self.group_start
        bulk = self._held[t.PROSE] + 0.1 * self._held[t.SIZE]
        self.large: Flags = (bulk > _LARGE * bulk[-1])[self.group]
        self.around = self._around()
        self.depth = covering(self.start, self.end, np.ones(len(boxes)), text.count)

    def _read_names(self, layout: Layout) -> None:
        names = [f"{box.tag} {box.names}" for box in layout.boxes]
        names += [block.names for block in layout.blocks]
        first = numbered(names)
        is_first = first == np.arange(len(names))
        self.names = words = cut(
            [names[index][:_LONGEST_NAMES] for index in np.flatnonzero(is_first).tolist()], names=True
        )
        number = (is_first.cumsum() - 1)[first]
        self.box_name, self.inline_name = number[: len(layout.boxes)], number[len(layout.boxes) :]
        # The tag and the first words tell a kind of box; later ones and numbers tell single boxes apart.
        style = np.bincount(words.owner, (words.key >> 12) * (words.place < 4), len(words.count))
        self._style: Ints = style.astype(np.intp)[self.box_name]

    def _around(self) -> Ints:
        parent, several = self._group_parent, self._members > 1
        own = self.group[self._text.box]
        around = [own, np.where(several[own], own, parent[own])]
        for _ in range(_LEVELS - 1):
            around.append(parent[around[-1]])
        for share in _SHARES:
            around.append(self._nearest(several & (self._held[0] >= share * self._text.total[0]))[own])
        return np.array(around)

    def _nearest(self, wanted: Flags) -> Ints:
        """For each group, the nearest wanted one that holds it, or else the whole page."""
        reach = np.where(wanted, np.arange(len(wanted)), self._group_parent)
        for _ in range(5):  # Each round doubles how far up a group can point.
            reach = reach[reach]
        return reach

    def twins(self) -> Ints:
        """Equal for blocks whose three innermost boxes are of the same kinds."""
        style, own = self._style, self._text.box
        parent = self._parent[own]
        return numbered(
            (style[own] * 1_000_003 + style[parent] * 1009 + style[self._parent[parent]]).tolist()
        )

    def cards(self) -> tuple[Ints, Ints]:
        """The nearest group around each block that has siblings of its own kind, and how many there are."""
        kin = numbered((self._group_style * len(self._members) + self._group_parent).tolist())
        siblings = np.bincount(kin)[kin]
        card = self._nearest((siblings > 2) & (self._members > 1))[self.around[0]]
        return card, siblings[np.array([card, *self.around[:2]])]

    def name_cues(self) -> Ints:
        """For each kind of name, how many of the smaller boxes and inline elements around a block bear it."""
        named = NAME_CUES.find(self.names)[0] > 0
        marked = named.take(self.box_name, axis=1) & ~self.large
        inline: Flags = named.take(self.inline_name, axis=1)
        return covering_rows(self.start, self.end, marked, self._text.count) + inline

    def rows(self, card: Ints) -> list[NDArray[Any]]:
        text, held, members = self._text, self._held, self._members
        outer = np.concatenate([self.around[1:], card[None]])
        size = held[t.SIZE]
        per_group = np.array(
            [
                size / text.total[t.SIZE],
                held[t.LINKED] / size,
                held[t.PROSE] / text.total[t.PROSE],
                size / members,
                members,
                held[t.HEADINGS] / members,
                held[t.CLUTTER] / members,
                (self.group_start <= text.title) & (text.title < self.group_end),
                held[t.MARKS] / size,
                held[t.FIGURES] / members,
                held[t.PRICES] / members,
                held[t.ON_TOPIC] / size,
                held[t.DIGITS] / size,
                held[t.REPEATED] / size,
                np.bincount(self._group_parent, minlength=len(members)),
            ],
            np.float32,
        )
        return [
            *(self.regions, self.name_cues(), self.depth, self._tag[text.box] == _OWN_TAGS),
            per_group[:8].take(outer, axis=1).reshape(-1, text.count),
            per_group[8:].take(outer[1::2], axis=1).reshape(-1, text.count),
            (text.position - self.group_start[outer]) / members[outer],
        ]
