"""Where each block of a page came to stand in its Markdown."""

from bisect import bisect_left
from dataclasses import dataclass, field

from forage.extraction.html.blocks import Box
from forage.extraction.html.tables import Grid
from forage.extraction.html.threads import Post


@dataclass(slots=True)
class Printout:
    """`printed` are the indexes of blocks, and `firsts` and `lasts` their lines.

    `grids` are by block. `bylines` give each post's first line, and `figures` the box and last line of
    an image before a block. `levels` are the headings' as printed.
    """

    markdown: str = ""
    last_line: int = 0
    printed: list[int] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)
    lasts: list[int] = field(default_factory=list)
    grids: dict[int, Grid] = field(default_factory=dict)
    bylines: list[tuple[Post, int]] = field(default_factory=list)
    figures: dict[int, list[tuple[Box, int]]] = field(default_factory=dict)
    levels: dict[int, int] = field(default_factory=dict)

    def among(self, start: int, end: int) -> range:
        """The places in `printed` of blocks `start` to `end` (exclusive)."""
        return range(bisect_left(self.printed, start), bisect_left(self.printed, end))
