"""Finding a section by its heading, an entry's name, its anchor, its page or its time."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from forage.core import one_line
from forage.core.patterns import regex
from forage.core.routes import is_route
from forage.markdown.names import names_of
from forage.markdown.spans import first_cell, plain_title
from forage.passages.partmap import Heading, PartMap, qualifies
from forage.passages.paths import is_data, is_path, values_at
from forage.passages.words import fold

# A list item that opens with code or bold: the short form of an entry.
_NAMED_ITEM = regex(r"( *)[-*+] (\*\*.+?\*\*|\[?`.+?`)")

_LINK_END = regex(r"(?:\]\(\S*\))?")
_USED = regex(r"([\w$.:#]+)(?:\(.*\);?|/\d+)|(--?[\w-]+)(?:\[?=.*| [<\[A-Z\d].*)")
_OPTION_OR_ROUTE = regex(r"(?i)-|(?:get|put|post|delete|patch|head|options) /")
_MEMBER = regex(r"(?:\w+\.)*(\w+)(?:\.|::)(\w+)")
_STEP = regex(r" ?[>›] ?| / ")


class Section(NamedTuple):
    """`namesakes` are the other sections that answer to the same name."""

    start: int
    end: int
    namesakes: tuple["Section", ...] = ()


def find_section(partmap: PartMap, name: str) -> Section | None:
    """`name` is a heading, an entry, a path such as "Install > Linux", "#anchor", "page 3" or a few words."""
    name = name.strip()
    if is_data(partmap) and ((found := _at_path(partmap, name)) or is_path(name)):
        return found or (_on_path(partmap, name) if " > " in name else None)
    if re.match(r"#[^#\s]", name) or name.endswith("…"):
        # A title may look like an anchor, as `#include` does, and an outline cuts a long one short.
        shown = (h for h in partmap.headings if _is_shown_as(h.title, name))
        if section := _among(partmap, shown) or (
            find_fragment(partmap, name[1:]) if name[0] == "#" else None
        ):
            return section
    title = plain_title(name.lstrip("# "))
    # `-n` is not `-N`, nor `--force` `force`: the exact spelling comes before any other.
    spellings = {name, title, title.removesuffix("()")}
    lower, wanted = title.casefold(), fold(title)

    def by_title(accepts: Callable[[str], bool]) -> Section | None:
        named = (h for h in partmap.headings if any(map(accepts, (h.part.title, *h.names))))
        return _among(partmap, named)

    exact = (
        by_title(spellings.__contains__)
        or _first(Section(p.start, p.end) for p in partmap.places if p.name == name and not _seconds(name))
        or by_title(lambda own: own.casefold() == lower)
    )
    if exact or not wanted:
        return exact or _first(_short_entries(partmap, spellings))
    short = list(_short_entries(partmap, spellings))
    return (
        _among(partmap, (h for h in partmap.headings if h.is_called(title.removesuffix("()"))))
        or _in_declaration(partmap, title.removesuffix("()"))
        or by_title(lambda own: qualifies(own, title) or qualifies(title, own))
        or _first(section for section in short if not _is_mention(partmap, section))
        or by_title(lambda own: fold(own) == wanted)
        or _without_arguments(partmap, title)
        or find_fragment(partmap, name)
        or _on_path(partmap, title)
        or (by_title(lambda own: title in re.split(r"[\s,=\[(]", own)) if title[0] == "-" else None)
        # Part of an option's name is another option, and part of a route another route.
        or (None if _OPTION_OR_ROUTE.match(title) else _by_words(by_title, wanted))
        or _first(short)
    )


def _in_declaration(partmap: PartMap, title: str) -> Section | None:
    """A member that only its type's listing declares, as an interface's methods are, with its comment."""
    if not (named := _MEMBER.fullmatch(title)):
        return None
    declares = re.compile(rf"\s+{named[2]}\??[(: ]")
    for owner in (heading for heading in partmap.headings if heading.is_called(named[1])):
        listing = next((b for b in partmap.blocks if b.kind == "code" and b.start >= owner.body), None)
        # A later listing is an example, and one that does not open with the type declares nothing.
        if not listing or listing.end > owner.end or not listing.opening:
            continue
        if not re.search(rf"\b{named[1]}\b", partmap.lines[min(listing.start + 1, listing.end - 1)]):
            continue
        for at in range(listing.start + 2, listing.end):
            if declares.match(partmap.lines[at]):
                start = at
                while partmap.lines[start - 1].lstrip().startswith(("//", "/*", "*")):
                    start -= 1
                # One that goes on over several lines comes with all of its type.
                is_open = partmap.lines[at].rstrip().endswith(("(", "{", ","))
                return Section(listing.start, listing.end) if is_open else Section(start, at + 1)
    return None


def _is_shown_as(title: str, shown: str) -> bool:
    if shown.endswith("…") and len(shown) > 1:
        return one_line(title, len(title)).startswith(shown[:-1])
    return title == shown


def _is_mention(partmap: PartMap, section: Section) -> bool:
    """An item that is a name and no more, as under "See also"."""
    item = _NAMED_ITEM.match(line := partmap.lines[section.start])
    return section.end == section.start + 1 and bool(item and _LINK_END.fullmatch(line, item.end()))


def _without_arguments(partmap: PartMap, title: str) -> Section | None:
    """A name as it is used: `put(K, V)`, `keyfind/3`, `--exec <cmd>`, `--jobs=4`."""
    used = _USED.fullmatch(title)
    if not used or (name := used[1] or used[2]) == title:
        return None
    named = (h for h in partmap.headings if any(name == own or qualifies(name, own) for own in h.part.names))
    return _among(partmap, sorted(named, key=lambda heading: name not in heading.part.names)) or _first(
        _short_entries(partmap, {name})
    )


def _at_path(partmap: PartMap, name: str) -> Section | None:
    return _first(Section(part.start - 1, part.end) for part in values_at(partmap, name))


def _by_words(by_title: Callable[[Callable[[str], bool]], Section | None], wanted: str) -> Section | None:
    return (
        by_title(lambda own: f"{fold(own)} ".startswith(f"{wanted} "))
        or by_title(lambda own: f" {wanted} " in f" {fold(own)} ")
        or by_title(lambda own: (f" {wanted}" if wanted.isascii() else wanted) in f" {fold(own)}")
    )


def _short_entries(partmap: PartMap, spellings: set[str]) -> Iterator[Section]:
    """Table rows by their first cell, and list items by the code or bold that they open with."""
    lines, plain = partmap.lines, min(spellings, key=len)
    for at, line in enumerate(lines):
        if plain not in line[:400].replace("\\", "") or not (block := partmap.block_at(at)):
            continue
        if block.kind == "table" and at > block.start + block.opening.count("\n"):
            cell = first_cell(line)
            options = names_of(cell) if cell.startswith("-") else ()
            if not spellings.isdisjoint((cell, *options, *re.split(r"\s*[,(=|]\s*| / ", cell))):
                yield Section(at, at + 1)
        elif block.kind == "text" and (item := _NAMED_ITEM.match(line)):
            term = plain_title(item[2].lstrip("["))
            names = re.split(r"[,(=:]\s*", term)
            if names[0].startswith("-"):
                names += names_of(term)
            if not spellings.isdisjoint(names):
                yield Section(at, _item_end(partmap, at, f"{item[1]} "))


def _item_end(partmap: PartMap, start: int, indent: str) -> int:
    end = start + 1
    while (later := partmap.next_text(end)) < len(partmap.lines) and partmap.lines[later].startswith(indent):
        end = later + 1
    return end


def find_fragment(partmap: PartMap, fragment: str) -> Section | None:
    """By the page's own ids first; then as a PDF page, a time, a range of lines or a heading's slug."""
    name = unquote(fragment)
    if destination := re.search(r"(?i)(?:^|&)nameddest=([^&]+)", fragment):
        return find_fragment(partmap, destination[1])
    if is_data(partmap) and ((found := _at_path(partmap, name)) or is_path(name)):
        return found
    for spelling in (fragment, name, f"user-content-{name}"):
        if part := next((part for part in partmap.parts if spelling in part.anchors), None):
            if heading := next((heading for heading in partmap.headings if heading.part is part), None):
                return _described(partmap, heading)
            return Section(part.start - 1, min(part.end, len(partmap.lines)))
        if spelling in partmap.anchors:
            return _from_line(partmap, partmap.anchors[spelling] - 1)
    if page := re.fullmatch(r"(?i)page[= ]?(\d{1,9})(?:&.*)?", name):
        for place in partmap.places:
            if place.name == f"page {int(page[1])}":
                return Section(place.start, place.end)
    if (seconds := _seconds(name)) is not None:
        timed = [(place.start, _seconds(place.name)) for place in partmap.places]
        if earlier := [line for line, time in timed if time is not None and time <= seconds]:
            return Section(earlier[-1], len(partmap.lines))
    if (span := re.fullmatch(r"L(\d{1,9})(?:-L?(\d{1,9}))?", name)) and 0 < int(span[1]) <= len(
        partmap.lines
    ):
        last = int(span[2]) if span[2] else len(partmap.lines)
        return Section(int(span[1]) - 1, min(max(last, int(span[1])), len(partmap.lines)))
    return None if is_route(name) else _by_name(partmap, name) or _by_slug(partmap, name)


def _by_name(partmap: PartMap, name: str) -> Section | None:
    """A file has no ids, so its functions, operations and slides are linked by what they are called."""
    named = [heading for heading in partmap.headings if heading.part.shown_as]
    found = [heading for heading in named if name in heading.part.names] or [
        heading for heading in named if fold(name) and fold(name) in map(fold, heading.part.names)
    ]
    return _among(partmap, found)


def _by_slug(partmap: PartMap, name: str) -> Section | None:
    slug = fold(name).replace(" ", "")
    if not slug:
        return None
    headings = sorted(partmap.headings, key=lambda heading: heading.is_entry)
    slugs = [(fold(heading.title).replace(" ", ""), heading) for heading in headings]
    found = [heading for own, heading in slugs if own == slug]
    # Generators number the repeats of a heading: `usage`, `usage-1`, `usage-2`.
    if not found and (repeat := re.fullmatch(r"(.+)[-_](\d{1,4})", name)):
        found = [heading for own, heading in slugs if own == fold(repeat[1]).replace(" ", "")]
        found = found[int(repeat[2]) :]
    return _described(partmap, found[0]) if found else None


def _first(sections: Iterable[Section]) -> Section | None:
    found = list(sections)
    if not found:
        return None
    first = found[0]
    return first._replace(namesakes=tuple(s for s in found if not first.start <= s.start < first.end))


def _among(partmap: PartMap, headings: Iterable[Heading]) -> Section | None:
    """An option or function comes before a parameter of that name, and before a mere listing of itself."""
    found = list(headings)
    is_any_anchored = any(heading.is_entry and heading.part.anchors for heading in found)

    def order(heading: Heading) -> tuple[int, bool, int, bool]:
        above = heading.lineage[:-1]
        is_summary = _is_brief(partmap, heading, is_any_anchored and not heading.part.anchors)
        names = heading.part.names
        is_member = not heading.is_entry and len(names) > 2 and qualifies(names[-2], names[-1])
        return sum(outer.is_entry for outer in above), is_summary, len(above), is_member

    return _first(_described(partmap, heading) for heading in sorted(found, key=order))


def _is_brief(partmap: PartMap, heading: Heading, is_doubtful: bool) -> bool:
    """One line of description is brief if it is no sentence, or the entry is doubtful anyway."""
    if not heading.is_entry:
        return False
    lines = partmap.lines[heading.start : heading.end]
    if partmap.next_text(heading.body) == heading.end - 1 and (is_doubtful or lines[-1][-1:].isalnum()):
        return True
    return heading.body >= heading.end or (bool(_NAMED_ITEM.match(lines[0])) and all(lines))


def _described(partmap: PartMap, heading: Heading) -> Section:
    """Of two signatures in a row, the first shares the text under the second."""
    last = heading
    while not last.is_entry and last.part.names[1:] and partmap.next_text(last.body) >= last.end:
        following = partmap.heading_over(last.end)
        if not (following and following.start == last.end and following.part.level == last.part.level):
            break
        last = following
    return Section(heading.start, last.end)


def _on_path(partmap: PartMap, title: str) -> Section | None:
    *outer, last = _STEP.split(title)
    if not (outer and last):
        return None
    steps = [fold(step) for step in (*outer, last)]
    # `exec > timeout` is not that of `execFile`: a step is part of a title only if it is no part's name.
    holders = [h for h in partmap.headings if h.is_called(outer[-1])] or [
        h for h in partmap.headings if steps[-2] in fold(h.part.title)
    ]
    held = {line for h in holders if _lies_under(h, steps[:-2]) for line in range(h.body, h.end)}
    inside = [heading for heading in partmap.headings if heading.start in held]
    return (
        _among(partmap, (heading for heading in inside if last in heading.part.names))
        or _first(row for row in _short_entries(partmap, {last}) if row.start in held)
        or _among(partmap, (heading for heading in inside if steps[-1] in fold(heading.part.title)))
    )


def _lies_under(heading: Heading, steps: list[str]) -> bool:
    above = iter(fold(outer.part.title) for outer in heading.lineage[:-1])
    return all(any(step in title for title in above) for step in steps)


def _from_line(partmap: PartMap, line: int) -> Section | None:
    if not 0 <= line < len(partmap.lines):
        return None
    line = min(partmap.next_text(line), len(partmap.lines) - 1)
    heading = partmap.heading_over(line)
    if heading and (line < heading.body or heading.start == line):
        return _described(partmap, heading)
    if heading and heading.part.kind != "heading":
        return Section(line, heading.end)
    later = (h.start for h in partmap.headings if h.start > line and h.part.kind == "heading")
    return Section(line, next(later, len(partmap.lines)))


def _seconds(text: str) -> int | None:
    if clock := re.fullmatch(r"(?:t=)?(?:(\d{1,3}):)?(\d{1,4}):(\d\d)", text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    plain = re.fullmatch(r"t=(\d{1,7})s?", text)
    return int(plain[1]) if plain else None
