"""A compact table of contents."""

from collections.abc import Iterator

from forage.core import one_line
from forage.core.parts import Part
from forage.passages.partmap import Heading, PartMap
from forage.replies.frame import FENCE_COST, fence
from forage.replies.sheet import Sheet

OUTLINE = "outline"
"""The `section` that gives the whole outline, on a page that has no section of that name."""

_SIGNPOSTS = 20
# A shorter entry is not worth a row of its own: it shares one with its neighbours.
_SMALLEST_ENTRY = 600
_SHARED_ROW = 200


def outline(sheet: Sheet, start: int, end: int, room: int) -> str:
    """The named parts of lines `start` to `end`, as many as fit in `room`; empty when there are none."""
    partmap = sheet.partmap
    headings = _listed(partmap, start, end)
    if len(headings) < 2:
        headings = _signposts(partmap, start, end) or headings
    advice = "; read one with `section` or `line`" if sheet.snapshot.id else ""
    caption = f"Outline (line, heading, size{{}}){advice}:\n"
    rest = f', all with section "{OUTLINE}"' if sheet.snapshot.id and partmap.headings else ""
    room -= len(caption.format(f"; the largest 9999 of 99999{rest}")) + FENCE_COST
    if not headings or room < 40:
        return ""
    if len(headings) < room and len(whole := "\n".join(row for _, row in _rows(sheet, headings))) <= room:
        return caption.format("") + fence(whole)
    # A section is larger than any within it, so the largest ones always bring their parents.
    rows: dict[int, str] = {}
    for heading in sorted(headings, key=lambda h: (_is_small(partmap, h), -partmap.size(h.start, h.end))):
        row = _row(sheet, heading)
        if (room := room - len(row) - 1) < 0 or (rows and _is_small(partmap, heading)):
            break
        rows.setdefault(heading.start, row)
    if not rows:
        return ""
    share = f"; the largest {len(rows)} of {len(headings)}{rest}"
    return caption.format(share) + fence("\n".join(rows[line] for line in sorted(rows)))


def full_outline(sheet: Sheet, start: int, budget: int) -> str:
    """Every heading and entry from line `start` on, continued in further replies if need be."""
    total = len(sheet.partmap.lines)
    frame = sheet.frame(budget, sheet.onward("Next", line=sheet.number(total)))
    headings = _listed(sheet.partmap, start, total)
    shown: list[str] = []
    room, onward = frame.room, ""
    for line, row in _rows(sheet, headings):
        if (room := room - len(row) - 1) < 0 and shown:
            onward = sheet.onward("Next", line=sheet.number(max(line, start + 1)))
            break
        shown.append(row[: frame.room])
    return frame.around("\n".join(shown), "Outline (line, heading, size); read one with `section`.", onward)


def _listed(partmap: PartMap, start: int, end: int) -> list[Heading]:
    """A short entry without a name is a row of a summary, which only repeats a part further on."""
    titled = (heading for heading in partmap.headings if start <= heading.start < end and heading.title)
    return [h for h in titled if h.part.names or not (h.is_entry and _is_small(partmap, h))]


def _rows(sheet: Sheet, headings: list[Heading]) -> Iterator[tuple[int, str]]:
    """Each row with its first line. Small entries stand side by side, without the entries inside them."""
    partmap = sheet.partmap
    first: Heading | None = None
    row, covered = "", 0
    for heading in headings:
        if heading.start < covered:
            continue
        if small := _is_small(partmap, heading):
            covered = heading.end
        title = one_line(heading.title, 70)
        if first and small and heading.parent is first.parent and len(row) + len(title) < _SHARED_ROW:
            row += f"; {title}"
            continue
        if first:
            yield first.start, row
        first = heading if small else None
        if small:
            row = f"{sheet.number(heading.start)} {_mark(heading)} {title}"
        else:
            yield heading.start, _row(sheet, heading)
    if first:
        yield first.start, row


def _row(sheet: Sheet, heading: Heading) -> str:
    size = _rounded(sheet.partmap.size(heading.start, heading.end))
    return f"{sheet.number(heading.start)} {_mark(heading)} {one_line(heading.title, 70)} ({size})"


def _mark(heading: Heading) -> str:
    if heading.part.kind == "heading":
        return "#" * heading.part.level
    return "  " * sum(outer.part.kind != "heading" for outer in heading.lineage[:-1]) + "-"


def _is_small(partmap: PartMap, heading: Heading) -> bool:
    """Its "Examples" is not listed without a small entry, or it would seem to be another's."""
    holder = next((outer for outer in heading.lineage[::-1] if outer.part.kind != "heading"), None)
    return holder is not None and partmap.size(holder.start, holder.end) < _SMALLEST_ENTRY


def _signposts(partmap: PartMap, start: int, end: int) -> list[Heading]:
    """Evenly spaced pages or times, for a PDF or transcript without headings."""
    places = [place for place in partmap.places if start <= place.start < end]
    places = places[:: len(places) // _SIGNPOSTS + 1]
    ends = [place.start for place in places[1:]] + [end]
    return [
        Heading(Part("heading", line + 1, line + 1, stop, (name,), level=1), line, line, stop)
        for (line, _, name), stop in zip(places, ends, strict=False)
    ]


def _rounded(size: int) -> str:
    return str(size) if size < 1000 else f"{size / 1000:.{int(size < 9950)}f}k"
