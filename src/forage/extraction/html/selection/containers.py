"""The elements around each block, and what they hold."""

import numpy as np

from forage.extraction.html import hints
from forage.extraction.html.blocks import Box
from forage.extraction.html.selection.arrays import Floats, Ints, covering, numbered
from forage.extraction.html.selection.text_measures import TextMeasures

_LEVELS = 4
# Enclosing boxes are also picked by the share of the page's text that they hold.
_SHARES = (0.08, 0.3)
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
_REGION = {tag: number for number, tag in enumerate(_REGIONS)}
_HINTS = (hints.MAIN, hints.POST_BODY, hints.CALLOUT | hints.TAB | hints.NOTES)
ARTICLE, MAIN, POST = _REGION["article"], len(_REGIONS), len(_REGIONS) + 1


class Containers:
    """Boxes that hold the same blocks form one group; `around[k]` is each block's k-th group.

    `marked[r]` says which boxes are region r, such as an article, and `regions[r]` how many hold each block.
    """

    def __init__(self, boxes: list[Box], text: TextMeasures) -> None:
        self._text = text
        self.start, self.end, self._parent, box_hints, region = np.array(
            [(x.start, x.end, (x.parent or x).index, x.hints, _REGION.get(x.tag, -1)) for x in boxes], np.intp
        ).T
        self.names = [f"{box.tag} {box.names}" for box in boxes[:-1]] + [""]
        self.marked = np.array(
            [region == number for number in range(len(_REGIONS))]
            + [(box_hints & hint) > 0 for hint in _HINTS]
        )
        self.regions = np.array(
            [covering(self.start[one], self.end[one], np.ones(one.sum()), text.count) for one in self.marked]
        )

        # Wrappers around the same blocks are adjacent in `boxes`, the outermost last.
        outermost = np.ones(len(boxes), bool)
        outermost[:-1] = (self.start[1:] != self.start[:-1]) | (self.end[1:] != self.end[:-1])
        self.group = np.cumsum(outermost) - outermost
        self.group_start, self.group_end = self.start[outermost], self.end[outermost]
        self._group_parent = self.group[self._parent[outermost]]
        self._held = text.sums[:, self.group_end] - text.sums[:, self.group_start]
        self._members = self.group_end - self.group_start
        self.around = self._around()

    def _around(self) -> Ints:
        parent, several = self._group_parent, self._members > 1
        own = self.group[self._text.box]
        around = [own, np.where(several[own], own, parent[own])]
        for _ in range(_LEVELS - 1):
            around.append(parent[around[-1]])
        for share in _SHARES:
            large = several & (self._held[0] >= share * self._text.total[0])
            reach = np.where(large, np.arange(len(parent)), parent)
            for _ in range(6):  # Each round doubles how far up a group can point.
                reach = reach[reach]
            around.append(reach[own])
        return np.array(around)

    def depth(self) -> Floats:
        return covering(self.group_start, self.group_end, np.ones(len(self._members)), self._text.count)

    def twins(self) -> Ints:
        """Equal for blocks whose three innermost boxes have the same names."""
        name, own, width = numbered(self.names), self._text.box, len(self.names)
        parent = self._parent[own]
        return numbered(((name[own] * width + name[parent]) * width + name[self._parent[parent]]).tolist())

    def rows(self) -> list[Floats]:
        text, held, members, outer = self._text, self._held, self._members, self.around[1:]
        per_group = np.array(
            [
                held[0] / text.total[0],
                held[1] / held[0],
                held[2] / text.total[2],
                held[0] / members,
                members,
                held[3] / held[0],
                held[4] / members,
                held[5] / members,
                np.bincount(self._group_parent, minlength=len(members)),
                (self.group_start <= text.title) & (text.title < self.group_end),
            ]
        )
        return [
            self.regions,
            per_group[:, outer].reshape(-1, text.count),
            (text.position - self.group_start[outer]) / members[outer],
            (held[6:] / held[0])[:, outer[1:3]].reshape(-1, text.count),
        ]
