"""The line that each of a page's fragment ids leads to."""

from bisect import bisect_left
from typing import NamedTuple

from forage.core.text import printable
from forage.extraction.html.blocks import Kind, Layout
from forage.extraction.html.printout import Printout

MOST_ANCHORS = 20_000
_LONGEST_ANCHOR = 400
# How many blocks that were left out may stand between an empty anchor and the title that it marks.
_FARTHEST_TITLE = 3
_TITLES = (Kind.HEADING, Kind.LABEL, Kind.SIGNATURE)


class Landing(NamedTuple):
    """`end` is the last line of the element that has the id, or 0 if it is only a point in the text."""

    line: int
    end: int = 0


def land_anchors(layout: Layout, out: Printout) -> dict[str, Landing]:
    printed, blocks = out.printed, layout.blocks
    landings: dict[str, Landing] = {}
    if not printed:
        return landings
    in_rows = {
        name: out.lasts[bisect_left(printed, index)] - row.from_end
        for index, grid in out.grids.items()
        for row in grid.anchored
        for name in row.anchors
    }
    for index, marks in layout.line_marks.items():
        for at in out.among(index, index + 1):
            in_rows.update((name, out.firsts[at] + line) for name, line in marks.items())
    posts = {post.whole.start: (post, line) for post, line in out.bylines}
    bylines = {
        index: line for post, line in posts.values() for index in range(post.whole.start, post.body.start)
    }
    lowest, highest = min(printed[0], *posts, len(blocks)) - _FARTHEST_TITLE, printed[-1]
    for name, index in layout.anchors.items():
        box = layout.anchored.get(name)
        if index > highest or (box.end if box else index) < lowest or not 0 < len(name) <= _LONGEST_ANCHOR:
            continue
        while index in layout.pagers:
            index += 1
        at = bisect_left(printed, index)
        if at == len(printed):
            continue
        found = printed[at]
        if name in in_rows and found == index:
            landing = Landing(in_rows[name])
        elif index in bylines or index in posts:
            landing = Landing(bylines.get(index) or posts[index][1])
        elif box and found < box.end:
            landing = Landing(out.firsts[at], out.lasts[bisect_left(printed, box.end, at) - 1])
        elif found == index or (
            found - index <= _FARTHEST_TITLE
            and blocks[found].kind in _TITLES
            and not (box and box.end > index)
        ):
            landing = Landing(out.firsts[at])
        else:
            continue
        name = printable(name)
        landings[name] = landing
        # GitHub and GitLab prefix ids, and a script strips the prefix from the address.
        if name.startswith("user-content-"):
            landings.setdefault(name.removeprefix("user-content-"), landing)
        if len(landings) >= MOST_ANCHORS:
            break
    return landings
