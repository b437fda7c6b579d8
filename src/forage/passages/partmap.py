"""Questions put to a document's map. Lines count from 0 here, and ranges exclude their end."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from forage.core import Document, one_line, printable
from forage.core.parts import Part
from forage.core.patterns import regex
from forage.markdown.spans import code_span

GAP = "[…]"
_FENCE = regex(r"([^`~]*)(`{3,}|~{3,})")
_ITEM = regex(r" *[-*+] ")
_SUBJECT = regex(r"(?:[A-Z]\.)?\d[\d.]* (.+)|((?=\w*(?:_|[a-z][A-Z]))\w+) [A-Za-z]+")
_LAST_QUALIFIER = regex(r"(?<=\w)(?:\.|::|#)(?=\w+$)")
_WORD = regex(r"\w+")
_LONGEST_REPEATED_HEAD = 300
_LONGEST_ENTRY_TITLE = 60


def qualifies(long: str, short: str) -> bool:
    """Whether `long` is `short` after its module or class."""
    return long.endswith(short) and " " not in long and long.removesuffix(short).endswith((".", "::", "#"))


class Block(NamedTuple):
    kind: Literal["text", "code", "table", "page"]
    start: int
    end: int
    # What a part of the block needs before and after it to be read: its fences, or its header rows.
    opening: str = ""
    closing: str = ""


@dataclass(slots=True)
class Heading:
    """A part that gives its name to its lines: a section, an entry or a post. Its head ends at `body`."""

    part: Part
    start: int
    body: int
    end: int
    parent: "Heading | None" = None

    @property
    def is_entry(self) -> bool:
        return self.part.kind == "entry"

    @property
    def title(self) -> str:
        title = self.part.title
        if self.is_entry and len(title) > _LONGEST_ENTRY_TITLE and self.part.names:
            return self.part.names[0]
        return title

    @property
    def names(self) -> tuple[str, ...]:
        """Its own, and a title's subject: `scale` of "11.2 scale", `MaxClients` of "MaxClients Directive"."""
        names = self.part.names
        subject = _SUBJECT.fullmatch(names[0]) if len(names) == 1 and self.part.kind == "heading" else None
        return (*names, subject[1] or subject[2]) if subject else names

    def is_called(self, name: str) -> bool:
        """By a name that may have more or less of its module and class than the page gives it."""
        owner, *member = _LAST_QUALIFIER.split(name)
        if not member:
            return name in self.names
        if any(own == name or qualifies(own, name) for own in self.names):
            return True
        if member[0] not in self.part.names or any(qualifies(own, member[0]) for own in self.part.names):
            return any(qualifies(name, own) for own in self.part.names if own != member[0])
        holder = _LAST_QUALIFIER.split(owner)[-1]
        return any(holder in _WORD.findall(outer.part.title) for outer in self.lineage[:-1])

    @property
    def lineage(self) -> list["Heading"]:
        """From the outermost part down to this one."""
        line = [self]
        while parent := line[-1].parent:
            line.append(parent)
        return line[::-1]

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(title for heading in self.lineage if (title := heading.title))


class Place(NamedTuple):
    """A PDF's page, a slide, or a timed paragraph of a transcript."""

    start: int
    end: int
    name: str


class PartMap:
    def __init__(self, document: Document) -> None:
        self.lines = document.markdown.split("\n")
        self.anchors = document.anchors
        if (parts := document.parts) is None:
            from forage.markdown.parsing import parts_of

            parts = parts_of(document.markdown)
        self.parts = [part for part in parts if 0 < part.start <= min(part.end, len(self.lines))]
        self.headings = self._headings()
        self.places = [
            Place(part.start - 1, min(part.end, len(self.lines)), part.title)
            for part in self.parts
            if part.kind == "page"
        ]
        self._offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._heading_starts = [heading.start for heading in self.headings]

    @classmethod
    def for_showing(cls, document: Document) -> "PartMap":
        """Of a document that may not have been through the store, which makes its text printable."""
        text = printable(document.markdown)
        moved = text.count("\n") != document.markdown.count("\n")
        return cls(Document(text, anchors=document.anchors, parts=None if moved else document.parts))

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start:end])

    def size(self, start: int, end: int) -> int:
        return max(0, self._offsets[end] - self._offsets[start] - 1)

    def reach(self, start: int, room: int) -> int:
        """The end of the longest run of lines from `start` that takes at most `room` characters."""
        return max(start, bisect_right(self._offsets, self._offsets[start] + room + 1) - 1)

    def next_text(self, line: int) -> int:
        """The first line from `line` on that is not empty, or the end."""
        while line < len(self.lines) and not self.lines[line].strip():
            line += 1
        return line

    def block_at(self, line: int) -> Block | None:
        at = bisect_right(self._block_starts, line) - 1
        return self.blocks[at] if at >= 0 and line < self.blocks[at].end else None

    def heading_over(self, line: int) -> Heading | None:
        at = bisect_right(self._heading_starts, line) - 1
        heading = self.headings[at] if at >= 0 else None
        while heading and heading.end <= line:
            heading = heading.parent
        return heading

    def entry_over(self, line: int) -> Heading | None:
        """The innermost entry that holds the line, even under a heading of the entry's own."""
        heading = self.heading_over(line)
        while heading and not heading.is_entry:
            heading = heading.parent
        return heading

    def is_head(self, line: int) -> bool:
        """Whether the line only names what follows it."""
        heading = self.heading_over(line)
        return heading is not None and line < heading.body and self.next_text(heading.body) < heading.end

    def edges(self, start: int, end: int) -> list[int]:
        """The lines after `start` and before `end` at which a named part begins or has ended."""
        return self._edges[bisect_right(self._edges, start) : bisect_left(self._edges, end)]

    def place_of(self, line: int) -> str:
        at = bisect_right(self.places, line, key=lambda place: place.start) - 1
        return self.places[at].name if at >= 0 and line <= self.places[at].end else ""

    def surround(self, start: int, end: int) -> tuple[str, str]:
        """What to put before and after these lines when they begin or end inside code or a table."""
        first, last = self.block_at(start), self.block_at(end - 1)
        inside = first is not None and start > first.start + first.opening.count("\n")
        before = f"{first.opening}\n" if first and inside and first.opening else ""
        after = f"\n{last.closing}" if last and end < last.end and last.closing else ""
        return before, after

    def parted_from(self, line: int) -> Heading | None:
        """The entry whose head a passage from `line` would lack. Inside code or a table, labels name it."""
        entry = self.entry_over(line)
        if entry is None or not entry.start < entry.body <= line:
            return None
        block = self.block_at(entry.start)
        return None if block and block.opening and block.end > entry.body else entry

    def reminder(self, line: int, column: int = 0) -> str:
        """The head of the entry that `line` lies in, to stand before a passage that starts there."""
        if not (entry := self.parted_from(line)):
            return ""
        apart = "\n\n" if self.lines[line].strip() else "\n"
        if self.size(entry.start, entry.body) > _LONGEST_REPEATED_HEAD:
            marker = _ITEM.match(self.lines[entry.start])
            name = code_span(one_line(entry.title, _LONGEST_REPEATED_HEAD))
            return f"{marker[0] if marker else ''}{name} {GAP}{apart}"
        head = self.text(entry.start, entry.body).rstrip()
        return head + (apart if line <= self.next_text(entry.body) and not column else f"\n{GAP}\n")

    @cached_property
    def blocks(self) -> list[Block]:
        """Code, tables, page marks and the paragraphs between them. No paragraph crosses a part's edge."""
        lines, marked = self.lines, self._marked_blocks()
        stops = {*marked, *self._edges, *(h.body for h in self.headings), *(p.start for p in self.places)}
        blocks, at = [], 0
        while at < len(lines):
            if block := marked.get(at):
                blocks.append(block)
                at = block.end
            elif lines[at].strip():
                end = at + 1
                while end < len(lines) and end not in stops and lines[end].strip():
                    end += 1
                blocks.append(Block("text", at, end))
                at = end
            else:
                at += 1
        return blocks

    @cached_property
    def _block_starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    @cached_property
    def _edges(self) -> list[int]:
        return sorted({line for heading in self.headings for line in (heading.start, heading.end)})

    def _marked_blocks(self) -> dict[int, Block]:
        marked: dict[int, Block] = {}
        for part in self.parts:
            start, end = part.start - 1, min(part.end, len(self.lines))
            first = self.lines[start]
            if part.kind == "table":
                marked.setdefault(start, Block("table", start, end, self.text(start, part.body - 1)))
            elif part.kind == "code" and part.body > part.start and (fence := _FENCE.match(first)):
                # A list's marker becomes indentation, or each part of the code would be a new item.
                margin = re.sub(r"[^>\t]", " ", fence[1])
                block = Block("code", start, end, margin + first[len(margin) :], margin + fence[2])
                marked.setdefault(start, block)
            elif part.kind == "code":
                marked.setdefault(start, Block("code", start, end))
            elif part.kind == "page" and part.body > part.start and first.startswith("<!--"):
                marked.setdefault(start, Block("page", start, start + 1))
        return marked

    def _headings(self) -> list[Heading]:
        headings: list[Heading] = []
        outer: Heading | None = None
        for part in self.parts:
            if part.kind in ("code", "table") or (part.kind == "page" and not part.level):
                continue
            start = part.start - 1
            while outer and outer.end <= start:
                outer = outer.parent
            end = min(part.end, outer.end if outer else len(self.lines))
            outer = Heading(part, start, min(max(start, part.body - 1), end), end, outer)
            headings.append(outer)
        return headings
