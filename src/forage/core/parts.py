"""The map of a document: which of its lines belong together, and what they are called."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

PartKind = Literal["heading", "entry", "code", "table", "post", "page"]


class Part(NamedTuple):
    """Lines `start` to `end` (1-based, inclusive) of a document's Markdown.

    Its head is the lines before `body`: a title, an entry's terms, a byline, a fence or header rows. An
    excerpt from inside an entry, code or table repeats the head. A heading's part is its whole section.
    Parts nest by containment, and only pages (of a PDF, or times in a transcript) may cross others.

    `names` are plain text that `section` answers to, such as ("-n", "--dry-run") or ("page 3",), and
    `anchors` the fragments that lead here. `level` is a heading's, from 1.
    """

    kind: PartKind
    start: int
    body: int
    end: int
    names: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    level: int = 0
    shown_as: str = ""
    """Its line in an outline or a path, where that is not simply its names."""

    @property
    def title(self) -> str:
        return self.shown_as or ", ".join(self.names)

    def shifted(self, lines: int) -> "Part":
        return self._replace(start=self.start + lines, body=self.body + lines, end=self.end + lines)


def from_rows(rows: Iterable[Sequence[Any]]) -> tuple[Part, ...]:
    """Parts that have been through JSON."""
    return tuple(
        Part(kind, start, body, end, tuple(names), tuple(anchors), level, shown_as)
        for kind, start, body, end, names, anchors, level, shown_as in rows
    )


def arranged(parts: Iterable[Part], last_line: int) -> tuple[Part, ...]:
    """Parts in a map's order, outer ones first, with each heading grown from its title to its section.

    A section ends before the next heading of its level or above, or with the entry or post that holds it.
    """
    ordered = sorted(parts, key=lambda p: (p.start, p.kind != "page", p.kind == "heading", -p.end))
    holders: list[tuple[int, list[int]]] = [(last_line, [])]

    def close(open_headings: list[int], level: int, end: int) -> None:
        while open_headings and ordered[open_headings[-1]].level >= level:
            at = open_headings.pop()
            ordered[at] = ordered[at]._replace(end=max(end, ordered[at].body - 1))

    for at, part in enumerate(ordered):
        while len(holders) > 1 and holders[-1][0] < part.start:
            end, open_headings = holders.pop()
            close(open_headings, 0, end)
        if part.kind in ("entry", "post"):
            # One that is titled by a heading ends the sections beside it, as that heading would.
            if part.level:
                close(holders[-1][1], part.level, part.start - 1)
            holders.append((min(part.end, holders[-1][0]), []))
        elif part.kind == "heading":
            close(holders[-1][1], part.level, part.start - 1)
            holders[-1][1].append(at)
    for end, open_headings in holders:
        close(open_headings, 0, end)
    return tuple(sorted(ordered, key=lambda p: (p.start, p.kind != "page", -p.end)))
