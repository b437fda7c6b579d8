"""A page as a flat run of blocks, which selection scores and rendering prints."""

from dataclasses import dataclass, field
from enum import IntEnum

from forage.dom import Element


class Kind(IntEnum):
    TEXT = 0
    HEADING = 1
    CODE = 2
    TABLE = 3
    LABEL = 4  # Of a tab, a collapsed section or a term.
    SIGNATURE = 5
    MARKDOWN = 6  # Printed as it is.


# How a piece of text is set: these bits, and its link's target.
Style = tuple[int, str]
BOLD, ITALIC, STRUCK, CODE, SUPER, SUB, VERBATIM, IMAGE, BREAK, ONE_LINE = (1 << n for n in range(10))
PLAIN: Style = (0, "")


class Frame:
    """A list item or a quote. `marker` opens an item's first line; without one the frame prints nothing."""

    __slots__ = ("chain", "marker", "restarts", "title")
    QUOTE = "> "
    _DEEPEST = 12

    def __init__(self, outer: "Frame | None", marker: str, title: str = "") -> None:
        self.marker = marker
        self.title = title
        self.restarts = False  # The first item of a numbered list.
        self.chain: tuple[Frame, ...] = (*outer.chain[: self._DEEPEST], self) if outer else (self,)


class Box:
    """An element that holds blocks `start` to `end` (exclusive). `names` are its class, id and role."""

    __slots__ = (
        "count",
        "element",
        "end",
        "frame",
        "hints",
        "index",
        "item",
        "names",
        "parent",
        "start",
        "tag",
    )

    def __init__(
        self, element: Element, tag: str, names: str, hints: int, parent: "Box | None", start: int
    ) -> None:
        self.element = element
        self.tag = tag
        self.names = names
        self.hints = hints
        self.parent = parent
        self.start = self.end = start
        self.index = -1
        self.frame: Frame | None = parent.frame if parent else None
        # For a list: the next item's number, and the item that a description continues.
        self.count = 1
        self.item: Frame | None = None


@dataclass(slots=True)
class Block:
    """`text` is plain and on one line. `pieces` and `styles` run in step; for code they are the source
    and its language. `linked` counts characters inside links; `names` are the first inline classes.
    """

    kind: Kind
    text: str
    box: Box
    pieces: list[str]
    styles: list[Style]
    linked: int = 0
    names: str = ""
    level: int = 0


@dataclass(slots=True)
class Layout:
    """`boxes` come children first, so the last is the root. `figures` and `anchors` give the index
    of the block that follows or holds them; `anchored` are the boxes that have an id. `definitions` are
    the `dt` and `dd` boxes in page order, and `pagers` the blocks that only lead to neighbouring pages.
    `line_marks` give, for a listing, the line (from 1) that declares each name which has an id.
    """

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    figures: list[tuple[int, Block]] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)
    anchored: dict[str, Box] = field(default_factory=dict)
    definitions: list[Box] = field(default_factory=list)
    line_marks: dict[int, dict[str, int]] = field(default_factory=dict)
    pagers: set[int] = field(default_factory=set)
    is_abridged: bool = False
