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
# An entry of a reference page: list items that open with code, above an indented description.
_TERM = re.compile(r" {0,12}[-*] (?:\*\*)?\[?`")
_TERM_LEVEL = 7
_MAX_SYNONYMS = 4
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
    """`start` to `end` is the whole section, with its subsections.

    The term of a reference entry, such as a function or an option, counts as a heading below all others.
    """

    level: int
    title: str
    start: int
    end: int
    parent: "Heading | None" = None

    @property
    def is_term(self) -> bool:
        return self.level >= _TERM_LEVEL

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
        self._open: Heading | None = None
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
        heading = self.headings[at] if at >= 0 else None
        while heading and heading.end <= line:
            heading = heading.parent
        return heading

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
            if self._leaves_term(lines[at]):
                self._close(_TERM_LEVEL + _indent(lines[at]), at)
            block = self._marked_block(at) or self._underlined(at) or self._text(at)
            self.blocks.append(block)
            at = block.end

    def _marked_block(self, at: int) -> Block | None:
        line = self.lines[at]
        if ("```" in line or "~~~" in line) and (fence := _FENCE.match(line)):
            return self._code(at, fence)
        if "#" in line and (heading := _HEADING.match(line)):
            self._add_heading(len(heading[1]), plain_title(line[heading.end() :]), at)
            return Block("heading", at, at + 1)
        if "|" in line and self._starts_table(at):
            end = at + 2
            while end < len(self.lines) and "|" in self.lines[end]:
                end += 1
            return Block("table", at, end, self.text(at, at + 2))
        if line.startswith("<!--") and (page := _PAGE.match(line.rstrip())):
            self.places.append((at, page[1]))
            return Block("page", at, at + 1)
        if "`" in line and (end := self._terms_end(at)):
            # A signature's parameters would swamp its name.
            names = (
                re.sub(r"(?<=\w)\(.*", "", plain_title(term.lstrip()[2:])) for term in self.lines[at:end]
            )
            self._add_heading(_TERM_LEVEL + _indent(line), ", ".join(dict.fromkeys(names)), at)
            return Block("heading", at, end)
        return None

    def _terms_end(self, at: int) -> int:
        """The line after the terms that begin at `at`, or 0 when none does."""
        lines, end = self.lines, at
        while end < min(len(lines), at + _MAX_SYNONYMS) and _TERM.match(lines[end]):
            if _indent(lines[end]) != _indent(lines[at]) or len(lines[end]) > 2 * _MAX_TITLE:
                return 0
            end += 1
        described = at < end < len(lines) - 1 and not lines[end].strip() and lines[end + 1].strip()
        return end if described and _indent(lines[end + 1]) > _indent(lines[at]) else 0

    def _leaves_term(self, line: str) -> bool:
        term = self._open
        return term is not None and term.is_term and _TERM_LEVEL + _indent(line) <= term.level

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
        self._add_heading("=-~".index(rule[1]) + 1, plain_title(title), at)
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
                or ("`" in line and self._terms_end(end))
                or self._leaves_term(line)
            ):
                break
            end += 1
        return Block("text", at, end)

    def _add_heading(self, level: int, title: str, at: int) -> None:
        self._close(level, at)
        self._open = Heading(level, title, at, len(self.lines), self._open)
        self.headings.append(self._open)

    def _close(self, level: int, at: int) -> None:
        while self._open and self._open.level >= level:
            self._open.end = at
            self._open = self._open.parent


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def plain_title(source: str) -> str:
    """A heading's words, without links, emphasis, code marks or closing hashes."""
    title = " ".join(source[: _MAX_TITLE * 4].split())
    if "](" in title:
        title = re.sub(r"!?\[([^\[\]]*)\]\0", r"\1", LINK_TARGET.sub("]\0", title)).replace("\0", "")
    title = re.sub(r"\\([^\w\s]|_)|\*\*|`", r"\1", title[:_MAX_TITLE])
    return re.sub(r"(?: #+| ?¶| ?\{#[^{}]*\})$", "", title).strip()
