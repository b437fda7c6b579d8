"""The blocks and headings of a Markdown text. Lines count from 0 here, and ranges exclude their end."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

_FENCE = re.compile(r"([ \t>]*+(?:(?:[-*+:]|\d+[.)]) [ \t>]*+)*+)(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"([=~-])\1{2,}+\s*$")
_TABLE_RULE = re.compile(r"[ \t>]*+(?=.*\|)(?=.*-)[-:| \t]+$")
_PAGE = re.compile(r"<!-- (page \d+) -->$")
_TIME = re.compile(r"\[((?:\d+:)?\d+:\d\d)\] ")
LINK_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+(?: \"[^\"\n]*+\")?\)")
_MAX_TITLE = 400


class Block(NamedTuple):
    kind: Literal["text", "heading", "code", "table", "page"]
    start: int
    end: int
    # What a part of the block needs before and after it to be read: its fences, or its header rows.
    opening: str = ""
    closing: str = ""


@dataclass(slots=True)
class Heading:
    """`start` to `end` is the whole section, with its subsections."""

    level: int
    title: str
    start: int
    end: int
    parent: "Heading | None" = None

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.title) if self.parent else (self.title,)


class Layout:
    def __init__(self, markdown: str) -> None:
        self.lines = markdown.split("\n")
        self.blocks: list[Block] = []
        self.headings: list[Heading] = []
        # Each PDF page's or transcript paragraph's first line, and its name.
        self.places: list[tuple[int, str]] = []
        self._offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._parse()

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start:end])

    def size(self, start: int, end: int) -> int:
        return max(0, self._offsets[end] - self._offsets[start] - 1)

    def reach(self, start: int, room: int) -> int:
        """The end of the longest run of lines from `start` that takes at most `room` characters."""
        return max(start, bisect_right(self._offsets, self._offsets[start] + room + 1) - 1)

    def block_at(self, line: int) -> Block | None:
        at = bisect_right(self._block_starts, line) - 1
        return self.blocks[at] if at >= 0 and line < self.blocks[at].end else None

    def heading_over(self, line: int) -> Heading | None:
        at = bisect_right(self._heading_starts, line) - 1
        return self.headings[at] if at >= 0 else None

    def place_of(self, line: int) -> str:
        at = bisect_right(self.places, line, key=lambda place: place[0]) - 1
        return self.places[at][1] if at >= 0 else ""

    def surround(self, start: int, end: int) -> tuple[str, str]:
        """What to put before and after these lines when they begin or end inside code or a table."""
        first, last = self.block_at(start), self.block_at(end - 1)
        inside = first is not None and start > first.start + first.opening.count("\n")
        before = f"{first.opening}\n" if first and inside and first.opening else ""
        after = f"\n{last.closing}" if last and end < last.end and last.closing else ""
        return before, after

    @cached_property
    def _block_starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    @cached_property
    def _heading_starts(self) -> list[int]:
        return [heading.start for heading in self.headings]

    def _parse(self) -> None:
        lines, at = self.lines, 0
        while at < len(lines):
            if not lines[at].strip():
                at += 1
                continue
            block = self._marked_block(at) or self._underlined(at) or self._text(at)
            self.blocks.append(block)
            at = block.end

    def _marked_block(self, at: int) -> Block | None:
        line = self.lines[at]
        if ("```" in line or "~~~" in line) and (fence := _FENCE.match(line)):
            return self._code(at, fence)
        if "#" in line and (heading := _HEADING.match(line)):
            self._add_heading(len(heading[1]), line[heading.end() :], at)
            return Block("heading", at, at + 1)
        if "|" in line and self._starts_table(at):
            end = at + 2
            while end < len(self.lines) and "|" in self.lines[end]:
                end += 1
            return Block("table", at, end, self.text(at, at + 2))
        if line.startswith("<!--") and (page := _PAGE.match(line.rstrip())):
            self.places.append((at, page[1]))
            return Block("page", at, at + 1)
        return None

    def _starts_table(self, at: int) -> bool:
        return at + 1 < len(self.lines) and bool(_TABLE_RULE.match(self.lines[at + 1].rstrip()))

    def _code(self, at: int, fence: re.Match[str]) -> Block:
        margin, mark = re.sub(r"[^>\t]", " ", fence[1]), fence[2]
        quoted, end = margin.count(">"), at + 1
        while end < len(self.lines):
            line = self.lines[end]
            if quoted and ">" not in line:
                break
            end += 1
            if mark in line:
                lead, _, rest = line.partition(mark)
                alone = not lead.strip(" \t>") and not rest.lstrip(mark[0]).strip()
                if alone and lead.count(">") == quoted and len(lead) < len(margin) + 4:
                    break
        return Block("code", at, end, margin + self.lines[at][len(margin) :], margin + mark)

    def _underlined(self, at: int) -> Block | None:
        """A heading in Markdown's other style, or in reStructuredText."""
        if at + 1 >= len(self.lines) or not (rule := _UNDERLINE.match(self.lines[at + 1])):
            return None
        title = self.lines[at].strip()
        if rule[1] == "~" and (len(title) != len(rule[0].strip()) or len(title) < 5):
            return None
        self._add_heading("=-~".index(rule[1]) + 1, title, at)
        return Block("heading", at, at + 2)

    def _text(self, at: int) -> Block:
        lines, end = self.lines, at + 1
        if time := _TIME.match(lines[at]):
            self.places.append((at, time[1]))
        while end < len(lines) and (line := lines[end]).strip():
            if (
                (("```" in line or "~~~" in line) and _FENCE.match(line))
                or ("#" in line and _HEADING.match(line))
                or ("|" in line and self._starts_table(end))
                or (line[0] == "<" and _PAGE.match(line.rstrip()))
                or (line[0] == "[" and _TIME.match(line))
            ):
                break
            end += 1
        return Block("text", at, end)

    def _add_heading(self, level: int, source: str, at: int) -> None:
        parent = self.headings[-1] if self.headings else None
        while parent and parent.level >= level:
            parent.end = at
            parent = parent.parent
        self.headings.append(Heading(level, plain_title(source), at, len(self.lines), parent))


def plain_title(source: str) -> str:
    """A heading's words, without links, emphasis, code marks or closing hashes."""
    title = " ".join(source[: _MAX_TITLE * 4].split())
    if "](" in title:
        title = re.sub(r"!?\[([^\[\]]*)\]\0", r"\1", LINK_TARGET.sub("]\0", title)).replace("\0", "")
    title = re.sub(r"\\([^\w\s]|_)|\*\*|`", r"\1", title[:_MAX_TITLE])
    return re.sub(r"(?: #+| ?¶| ?\{#[^{}]*\})$", "", title).strip()
