"""Where the elements of an XML text lie."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from xml.parsers import expat

from forage.extraction.data.keys import MAX_DEPTH, NAMING_KEYS, Key, too_deep

_WIDTH = 100
_DEEPEST_INDENT = 16


@dataclass(slots=True)
class _Element:
    """`start` and `end` are the bytes at which its tags open; an empty tag has no other, and ends there."""

    name: str
    start: int
    label: str = ""
    end: int = 0
    text: str = ""
    children: "list[_Element]" = field(default_factory=list)


def _parse(data: bytes) -> _Element:
    """Raises `ExpatError`."""
    parser, stack = expat.ParserCreate("utf-8"), [_Element("", 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            raise too_deep("XML")
        label = next((attributes[key] for key in NAMING_KEYS if key in attributes), "")
        stack[-1].children.append(element := _Element(name, parser.CurrentByteIndex, label))
        stack.append(element)

    def end(name: str) -> None:
        element = stack.pop()
        element.end = parser.CurrentByteIndex
        if name in (*NAMING_KEYS, "artifactId", "loc"):
            stack[-1].label = stack[-1].label or element.text

    def text(content: str) -> None:
        stack[-1].text = stack[-1].text or content.strip()

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    # With a default handler, a reference to an entity is passed on instead of being expanded.
    parser.DefaultHandler = text
    parser.Parse(data, True)
    return stack[0].children[0]


def laid_out(text: str) -> str:
    """With a line for each element that does not fit on its parent's, unless it stands among words."""
    data = text.encode()

    def breaks(element: _Element, depth: int) -> Iterator[tuple[int, int]]:
        if element.children and not element.text and element.end - element.start > _WIDTH:
            for child in element.children:
                yield child.start, depth + 1
                yield from breaks(child, depth + 1)
            yield element.end, depth

    lines, at, indent = [], 0, 0
    for cut, depth in [*breaks(_parse(data), 0), (len(data), 0)]:
        lines.append(b"  " * min(indent, _DEEPEST_INDENT) + data[at:cut].strip())
        at, indent = cut, depth
    return b"\n".join(lines).decode()


def keys_of(text: str) -> list[Key]:
    data = text.encode()
    starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]

    def keys(elements: list[_Element]) -> Iterator[Key]:
        totals, seen = Counter(element.name for element in elements), Counter[str]()
        for element in elements:
            name, inner = element.name, element.children
            yield Key(
                (name, seen[name]) if totals[name] > 1 else (name,),
                bisect_right(starts, element.start),
                bisect_right(starts, element.end),
                keys(inner) if inner else None,
                element.label,
            )
            seen[name] += 1

    return list(keys([_parse(data)]))
