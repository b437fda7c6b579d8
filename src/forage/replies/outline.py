"""A compact table of contents."""

from forage.core import one_line
from forage.passages.layout import Heading, Layout
from forage.replies.frame import FENCE_COST, fence
from forage.replies.sheet import Sheet

_SIGNPOSTS = 20
# A shorter reference entry is not worth a row.
_SMALLEST_ENTRY = 600


def outline(sheet: Sheet, start: int, end: int, room: int) -> str:
    """The headings of lines `start` to `end`, as deep as fits in `room`; empty when there are none."""
    headings = [
        heading
        for heading in sheet.layout.headings
        if start <= heading.start < end
        and not (heading.is_term and sheet.layout.size(heading.start, heading.end) < _SMALLEST_ENTRY)
    ]
    if len(headings) < 2:
        headings = _signposts(sheet.layout, start, end) or headings
    advice = "; read one with `section` or `line`" if sheet.snapshot.id else ""
    caption = f"Outline (line, heading, size{{}}){advice}:\n"
    room -= len(caption.format("; the largest 9999 of 99999")) + FENCE_COST
    if not headings or room < 40:
        return ""
    # A section is larger than any within it, so the largest ones always bring their parents.
    rows: dict[int, str] = {}
    for heading in sorted(headings, key=lambda h: -sheet.layout.size(h.start, h.end)):
        size = _rounded(sheet.layout.size(heading.start, heading.end))
        mark = "-" if heading.is_term else "#" * heading.level
        row = f"{sheet.number(heading.start)} {mark} {one_line(heading.title, 70)} ({size})"
        if (room := room - len(row) - 1) < 0:
            break
        rows[heading.start] = row
    if not rows:
        return ""
    share = f"; the largest {len(rows)} of {len(headings)}" if len(rows) < len(headings) else ""
    return caption.format(share) + fence("\n".join(rows[line] for line in sorted(rows)))


def _signposts(layout: Layout, start: int, end: int) -> list[Heading]:
    """Evenly spaced pages or times, for a PDF or transcript without headings."""
    places = [place for place in layout.places if start <= place[0] < end]
    places = places[:: len(places) // _SIGNPOSTS + 1]
    ends = [line for line, _ in places[1:]] + [end]
    return [Heading(1, name, line, stop) for (line, name), stop in zip(places, ends, strict=False)]


def _rounded(size: int) -> str:
    return str(size) if size < 1000 else f"{size / 1000:.{int(size < 9950)}f}k"
