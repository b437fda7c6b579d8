"""The map of a page's Markdown, from the structure that its HTML had."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, pairwise
from urllib.parse import unquote

from forage.core.parts import Part, arranged
from forage.core.text import one_line
from forage.extraction.html import blocks as b
from forage.extraction.html import hints
from forage.extraction.html.anchors import Landing
from forage.extraction.html.blocks import Block, Box, Kind, Layout
from forage.extraction.html.entries import Entry, find_entries
from forage.extraction.html.listed import listed_entries
from forage.extraction.html.printout import Printout
from forage.extraction.html.terms import is_signature, terms_in
from forage.markdown.names import Term, clean, entry_names, heading_names

_TEXT, _HEADING, _CODE, _TABLE = Kind.TEXT, Kind.HEADING, Kind.CODE, Kind.TABLE


def map_parts(layout: Layout, out: Printout, landings: dict[str, Landing]) -> tuple[Part, ...]:
    return _Mapper(layout, out, landings).parts()


class _Mapper:
    def __init__(self, layout: Layout, out: Printout, landings: dict[str, Landing]) -> None:
        self.layout, self.out, self.landings = layout, out, landings
        self.levels = _ranked(layout.blocks, out.levels)
        self.unclaimed: dict[int, list[str]] = {}
        for name, landing in landings.items():
            self.unclaimed.setdefault(landing.line, []).append(name)

    def parts(self) -> tuple[Part, ...]:
        blocks, out = self.layout.blocks, self.out
        marked = [(at, index) for at, index in enumerate(out.printed) if blocks[index].kind is not _TEXT]
        signatures = [index for _, index in marked if is_signature(blocks[index])]
        led = [
            index
            for index in out.printed
            if (block := blocks[index]).kind is _TEXT and block.styles[0][0] & (b.CODE | b.BOLD)
        ]
        parts = list(self._posts())
        terms: set[int] = set()
        for entry in find_entries(self.layout, signatures, list(out.levels), led):
            if part := self._entry(entry):
                parts.append(part)
                terms.update(range(entry.start, entry.body))
        for at, index in marked:
            block, first, last = blocks[index], out.firsts[at], out.lasts[at]
            if block.kind is _HEADING:
                if index not in terms and not _titles_a_callout(block):
                    parts.append(self._heading(index, first))
            elif block.kind is _CODE:
                parts.append(Part("code", first, first + 1, last, anchors=self._claim(first, first, last)))
                parts += self._in_listing(index, first)
            elif block.kind is _TABLE:
                parts += self._table(index, first, last)
        return arranged(_nested(parts), out.last_line)

    def _claim(self, start: int, head_end: int, end: int = 0) -> tuple[str, ...]:
        """The anchors that land in a head, but for those of an element that goes on after `end`."""
        claimed: list[str] = []
        for line in range(start, head_end + 1):
            if names := self.unclaimed.pop(line, None):
                wider = {name for name in names if 0 < end < self.landings[name].end}
                claimed += (name for name in names if name not in wider)
                self.unclaimed[line] = [name for name in names if name in wider]
        return tuple(claimed)

    def _heading(self, index: int, line: int) -> Part:
        block, level = self.layout.blocks[index], self.levels[index]
        anchors = self._claim(line, line)
        title = clean(block.text)
        names = heading_names(title, anchors)
        return Part("heading", line, line + 1, line, names, anchors, level, title if len(names) > 1 else "")

    def _entry(self, entry: Entry) -> Part | None:
        blocks, out = self.layout.blocks, self.out
        head = out.among(entry.start, entry.body)
        if not head:
            return None
        first, head_end = out.firsts[head[0]], out.lasts[head[-1]]
        last = out.lasts[bisect_left(out.printed, entry.end) - 1]
        for box, line in out.figures.get(entry.end, ()):
            if entry.end == entry.box.end and _is_inside(box, entry.box):
                last = line
        anchors = self._claim(first, head_end, last)
        terms = [blocks[out.printed[at]] for at in head]
        level = self.levels.get(out.printed[head[0]], 0)
        if level and len(terms) > 1 and is_signature(terms[1]) and not is_signature(terms[0]):
            del terms[0]
        names: tuple[str, ...]
        if entry.names:
            names, shown_as = tuple(map(clean, entry.names)), ""
        else:
            names, shown_as = entry_names(chain.from_iterable(map(terms_in, terms)), anchors)
        if terms[0].linked and self._is_pointer(terms[0], first):
            names, shown_as = (), f"{shown_as or ', '.join(names)} (summary)"
        return Part("entry", first, head_end + 1, last, names, anchors, level, shown_as)

    def _in_listing(self, index: int, fence: int) -> Iterator[Part]:
        for start, body, end, terms in listed_entries(
            self.layout.blocks[index], self.layout.line_marks.get(index, {})
        ):
            anchors = self._claim(fence + start, fence + body - 1)
            names, shown_as = entry_names(Term(clean(term)) for term in terms)
            yield Part("entry", fence + start, fence + body, fence + end, names, anchors, 0, shown_as)

    def _is_pointer(self, term: Block, line: int) -> bool:
        """Whether a term only points to its namesake, as in a summary, and so must not answer for it."""
        if is_signature(term) and (term.linked < len(term.text) or term.styles[0][1][:1] != "#"):
            return term.linked >= len(term.text)
        landing = self.landings.get(unquote(term.styles[0][1].partition("#")[2])) if term.styles else None
        return landing is not None and landing.line != line

    def _table(self, index: int, first: int, last: int) -> Iterator[Part]:
        grid = self.out.grids[index]
        if not grid.height:
            return
        top = last - grid.height + 1
        caption = (name,) if (name := clean(grid.caption)) else ()
        yield Part("table", first, top + 2, last, caption, self._claim(first, top, last))
        for row in grid.anchored:
            line = last - row.from_end
            if line > top + 1 and (anchors := self._claim(line, line)):
                title = clean(row.title)
                names, shown_as = entry_names([Term(title)])
                if row.details:
                    names, shown_as = tuple(dict.fromkeys((title, *names))), title
                yield Part("entry", line, line + 1, line + row.details, names, anchors, 0, shown_as)

    def _posts(self) -> Iterator[Part]:
        """A post holds its replies."""
        out = self.out
        later: list[tuple[int, int]] = []  # The depth and last line of posts that no parent has taken in.
        for post, line in reversed(out.bylines):
            depth = len(post.frame.chain) if post.frame else 0
            last = max(line, out.lasts[bisect_left(out.printed, post.body.end) - 1])
            while later and later[-1][0] > depth:
                last = max(last, later.pop()[1])
            later.append((depth, last))
            shown = one_line(post.header.removeprefix("## ").replace("**", "").replace("\\", ""))
            names = (one_line(post.writer, 60),)
            yield Part("post", line, line + 1, last, names, self._claim(line, line), 0 if depth else 2, shown)


def _ranked(blocks: list[Block], levels: dict[int, int]) -> dict[int, int]:
    """An author's text between two of a template's headings lies under the first, even if it has an `h1`.

    The template's headings, and the page's title, have a class; the author's have none.
    """
    ranked, order = dict(levels), list(levels)
    tops = [blocks[index].box for index in order if levels[index] == 1]
    if len(tops) < 2 or not _look(tops[0]) or _look(tops[1]):
        return ranked
    styled = [at for at, index in enumerate(order) if _look(blocks[index].box)]
    for before, after in pairwise(styled):
        level, between = levels[order[before]], order[before + 1 : after]
        is_same = _look(blocks[order[before]].box) == _look(blocks[order[after]].box)
        if is_same and any(levels[index] < level for index in between):
            ranked.update((index, min(6, levels[index] + level)) for index in between)
    return ranked


def _look(heading: Box) -> str:
    return heading.element.attr("class") or ""


def _nested(parts: list[Part]) -> Iterator[Part]:
    """Tag soup can make ranges cross, which those of a map never do."""
    ends: list[int] = []
    for part in sorted(parts, key=lambda part: (part.start, -part.end)):
        while ends and ends[-1] < part.start:
            ends.pop()
        if ends and part.end > ends[-1]:
            part = part._replace(end=ends[-1], body=min(part.body, ends[-1] + 1))
        ends.append(part.end)
        yield part


def _titles_a_callout(heading: Block) -> bool:
    box = heading.box
    around = (box.parent, box.parent and box.parent.parent) if box.frame else ()
    return any(outer and outer.hints & hints.CALLOUT for outer in around)


def _is_inside(box: Box | None, outer: Box) -> bool:
    while box is not None and box is not outer:
        box = box.parent
    return box is outer
