"""What the plain-text formats share. Lines count from 0 here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from forage.core import Document, Part, one_line
from forage.core.parts import arranged


def heading(start: int, body: int, level: int, title: str, *names: str, anchors: Iterable[str] = ()) -> Part:
    title = one_line(title)
    return Part("heading", start + 1, body + 1, body, (title, *names), tuple(anchors), level, title)


def indentation(line: str) -> int:
    line = line.expandtabs()
    return len(line) - len(line.lstrip())


def indented_end(lines: Sequence[str], at: int, margin: int) -> int:
    """The end of the lines from `at` that are indented further than `margin`."""
    end = at
    for number in range(at, len(lines)):
        if lines[number].strip():
            if indentation(lines[number]) <= margin:
                break
            end = number + 1
    return end


def outlined(document: Document, parts: Iterable[Part]) -> Document:
    ordered = arranged(parts, document.markdown.count("\n") + 1)
    first = next((part.title for part in ordered if part.kind == "heading" and part.start < 30), "")
    return replace(document, title=document.title or first, parts=ordered)
