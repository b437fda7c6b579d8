"""Assembling a document, and its map, block by block."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from forage.core import Document, one_line, printable
from forage.core.parts import Part, PartKind, arranged
from forage.markdown.fences import fenced
from forage.markdown.spans import plain_title


class Writer:
    """Blocks stand an empty line apart. `anchors` are the fragments that lead to a block."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._anchors: dict[str, int] = {}
        self._parts: list[Part] = []
        self._line = 1

    def text(self, block: str, *anchors: str) -> None:
        """Markdown that holds no heading, entry, code or table."""
        if block := printable(block):
            self._anchors.update(dict.fromkeys(anchors, self._line))
            self._blocks.append(block)
            self._line += block.count("\n") + 2

    def add(self, block: str, *anchors: str) -> None:
        """Any Markdown, such as a post or a README. Its parts are found by parsing it."""
        from forage.markdown.parsing import parts_of

        block = printable(block)
        self._parts += (part.shifted(self._line - 1) for part in parts_of(block))
        self.text(block, *anchors)

    def include(self, document: Document, under: int = 0) -> None:
        """A document that has its own map. Its headings count as lying below level `under`."""
        for part in document.parts or ():
            self._parts.append(part.shifted(self._line - 1)._replace(level=part.level and part.level + under))
        self.text(document.markdown)

    def heading(self, level: int, text: str, *anchors: str) -> None:
        line, text = self._line, one_line(text, 1000)
        self._parts.append(Part("heading", line, line + 1, line, (plain_title(text),), anchors, level))
        self.text(f"{'#' * level} {text}", *anchors)

    def code(self, source: str, language: str = "", *anchors: str) -> None:
        self._whole("code", fenced(source, language), 1, anchors)

    def table(self, markdown: str, *anchors: str) -> None:
        """A GFM table: its header, its rule and its rows."""
        self._whole("table", markdown, 2, anchors)

    def _whole(self, kind: PartKind, block: str, head_lines: int, anchors: tuple[str, ...]) -> None:
        start = self._line
        self.text(block, *anchors)
        if self._line > start:
            self._parts.append(Part(kind, start, start + head_lines, self._line - 2, (), anchors))

    @contextmanager
    def part(
        self, kind: PartKind, head: str, *names: str, anchors: Iterable[str] = (), shown_as: str = ""
    ) -> Iterator[None]:
        """An entry, post or page: the block `head`, then all that is written inside the `with`."""
        start, anchors = self._line, tuple(anchors)
        self.text(head, *anchors)
        body = max(start, self._line - 1)
        yield
        if self._line > start:
            marks = len(head) - len(head.lstrip("#"))
            level = marks if head[marks : marks + 1] == " " else 0
            names = tuple(map(one_line, names))
            self._parts.append(Part(kind, start, body, self._line - 2, names, anchors, level, shown_as))

    def document(
        self, title: str, *, author: str = "", date: str = "", notes: Iterable[str] = ()
    ) -> Document:
        return Document(
            "\n\n".join(self._blocks),
            title=one_line(title),
            author=one_line(author),
            date=one_line(date),
            notes=tuple(notes),
            anchors=self._anchors,
            parts=arranged(self._parts, self._line - 2),
        )
