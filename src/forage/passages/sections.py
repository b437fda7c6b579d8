"""Finding a section by its heading, its anchor, its page or its time."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from forage.passages.layout import Heading, Layout, plain_title
from forage.passages.words import fold


class Section(NamedTuple):
    """`namesakes` are the first lines of the other sections that answer to the same name."""

    start: int
    end: int
    namesakes: tuple[int, ...] = ()


def find_section(layout: Layout, anchors: Mapping[str, int], name: str) -> Section | None:
    """`name` is a heading, a path such as "Install > Linux", "#anchor", "page 3", or part of a heading."""
    name = name.strip()
    if re.match(r"#[^#\s]", name) and (section := find_fragment(layout, anchors, name[1:])):
        return section
    title = plain_title(name.lstrip("# "))
    wanted = fold(title)
    steps = [fold(step) for step in re.split(r" ?[>›] ?| / ", title)]
    exact = _heading(layout, lambda h: h.title.casefold() == title.casefold())
    if not wanted:
        return exact
    return (
        exact
        or _heading(layout, lambda h: fold(h.title) == wanted)
        or find_fragment(layout, anchors, name)
        or (_heading(layout, lambda h: _lies_on(h, steps)) if len(steps) > 1 else None)
        or _heading(layout, lambda h: f"{fold(h.title)} ".startswith(f"{wanted} "))
        or _heading(layout, lambda h: f" {wanted} " in f" {fold(h.title)} ")
        or _heading(layout, lambda h: (f" {wanted}" if wanted.isascii() else wanted) in f" {fold(h.title)}")
    )


def find_fragment(layout: Layout, anchors: Mapping[str, int], fragment: str) -> Section | None:
    """By the page's own ids first; then as a PDF page, a time, a range of lines or a heading's slug."""
    name = unquote(fragment)
    for spelling in (fragment, name, f"user-content-{name}"):
        if spelling in anchors:
            return _from_line(layout, anchors[spelling] - 1)
    if page := re.fullmatch(r"(?i)page[= ]?(\d{1,9})(?:&.*)?", name):
        starts = [line for line, _ in layout.places] + [len(layout.lines)]
        for at, (line, place) in enumerate(layout.places):
            if place == f"page {int(page[1])}":
                return Section(line, starts[at + 1])
    if (seconds := _seconds(name)) is not None:
        timed = [(line, _seconds(place)) for line, place in layout.places]
        if earlier := [line for line, time in timed if time is not None and time <= seconds]:
            return Section(earlier[-1], len(layout.lines))
    if (span := re.fullmatch(r"L(\d{1,9})(?:-L?(\d{1,9}))?", name)) and 0 < int(span[1]) <= len(layout.lines):
        last = int(span[2]) if span[2] else len(layout.lines)
        return Section(int(span[1]) - 1, min(max(last, int(span[1])), len(layout.lines)))
    return _by_slug(layout, name)


def _by_slug(layout: Layout, name: str) -> Section | None:
    slug = fold(name).replace(" ", "")
    if not slug:
        return None
    slugs = [(fold(heading.title).replace(" ", ""), heading) for heading in layout.headings]
    found = [heading for own, heading in slugs if own == slug]
    # Generators number the repeats of a heading: `usage`, `usage-1`, `usage-2`.
    if not found and (repeat := re.fullmatch(r"(.+)[-_](\d{1,4})", name)):
        found = [heading for own, heading in slugs if own == fold(repeat[1]).replace(" ", "")]
        found = found[int(repeat[2]) :]
    return Section(found[0].start, found[0].end) if found else None


def _heading(layout: Layout, accepts: Callable[[Heading], bool]) -> Section | None:
    found = [heading for heading in layout.headings if accepts(heading)]
    return Section(found[0].start, found[0].end, tuple(h.start for h in found[1:])) if found else None


def _lies_on(heading: Heading, steps: list[str]) -> bool:
    above = iter(fold(title) for title in heading.path[:-1])
    return steps[-1] in fold(heading.title) and all(any(s in title for title in above) for s in steps[:-1])


def _from_line(layout: Layout, line: int) -> Section | None:
    if not 0 <= line < len(layout.lines):
        return None
    while line + 1 < len(layout.lines) and not layout.lines[line].strip():
        line += 1
    heading = layout.heading_over(line)
    if heading and (heading.start == line or heading.is_term):
        return Section(line, heading.end)
    later = (h.start for h in layout.headings if h.start > line and not h.is_term)
    return Section(line, next(later, len(layout.lines)))


def _seconds(text: str) -> int | None:
    if clock := re.fullmatch(r"(?:t=)?(?:(\d{1,3}):)?(\d{1,4}):(\d\d)", text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    plain = re.fullmatch(r"t=(\d{1,7})s?", text)
    return int(plain[1]) if plain else None
