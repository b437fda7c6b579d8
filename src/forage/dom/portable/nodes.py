"""A tree that can be searched and edited. Nothing here recurses, so its depth does not matter."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from upa_url import URL  # type: ignore[import-untyped]

from forage.core.patterns import regex
from forage.dom.portable.selectors import compiled

_LONGEST_BASE = 2048


class Node:
    __slots__ = ("_first", "_last", "next_sibling", "parent", "previous_sibling")

    def __init__(self) -> None:
        self.parent: Node | None = None
        self.previous_sibling: Node | None = None
        self.next_sibling: Node | None = None
        self._first: Node | None = None
        self._last: Node | None = None

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator["Node"]:
        return _chain(self._first, "next_sibling")

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: int) -> "Node":
        return self.children[index]

    @property
    def children(self) -> tuple["Node", ...]:
        return tuple(iter(self))

    @property
    def ancestors(self) -> Iterator["Node"]:
        return _chain(self.parent, "parent")

    @property
    def next_siblings(self) -> Iterator["Node"]:
        return _chain(self.next_sibling, "next_sibling")

    @property
    def previous_siblings(self) -> Iterator["Node"]:
        return _chain(self.previous_sibling, "previous_sibling")

    @property
    def descendants(self) -> Iterator["Node"]:
        node = self._first
        while node is not None:
            yield node
            if node._first is not None:
                node = node._first
                continue
            while node.next_sibling is None:
                if node.parent is self or node.parent is None:
                    return
                node = node.parent
            node = node.next_sibling

    @property
    def strings(self) -> Iterator[str]:
        return (node.data for node in self.descendants if type(node) is Text)

    @property
    def stripped_strings(self) -> Iterator[str]:
        return filter(None, map(str.strip, self.strings))

    @property
    def text(self) -> str:
        return "".join(self.strings)

    def iter_elements(self, tag: str) -> Iterator["Element"]:
        return iter([node for node in self.descendants if type(node) is Element and node.tag == tag])

    def select(self, selector: str) -> list["Element"]:
        return list(self._matching(self.descendants, selector))

    def select_one(self, selector: str) -> "Element | None":
        return next(self._matching(self.descendants, selector), None)

    def closest(self, selector: str) -> "Element | None":
        return next(self._matching(_chain(self, "parent"), selector), None)

    def matches(self, selector: str) -> bool:
        return any(self._matching([self], selector))

    def _matching(self, nodes: Iterable["Node"], selector: str) -> Iterator["Element"]:
        fits = compiled(selector)
        return (node for node in nodes if type(node) is Element and fits(node, self))

    def extract(self) -> Self:
        if self.parent is not None:
            self.parent._join(self.previous_sibling, self.next_sibling)
            self.parent = self.previous_sibling = self.next_sibling = None
        return self

    def append(self, child: "Node") -> None:
        self._adopt(child, before=None)

    def extend(self, children: Iterable["Node"]) -> None:
        for child in list(children):
            self.append(child)

    def insert(self, index: int, child: "Node") -> None:
        self._adopt(child, before=next(iter(self.children[index:]), None))

    def insert_before(self, *nodes: "Node") -> None:
        if self.parent is None:
            raise ValueError("node has no parent")
        for node in nodes:
            self.parent._adopt(node, before=self)

    def insert_after(self, *nodes: "Node") -> None:
        if self.parent is None:
            raise ValueError("node has no parent")
        for node in reversed(nodes):
            self.parent._adopt(node, before=self.next_sibling)

    def replace_with(self, *nodes: "Node") -> None:
        self.insert_before(*nodes)
        self.extract()

    def unwrap(self) -> Self:
        self.replace_with(*self.children)
        return self

    def remove(self, selector: str) -> None:
        for element in self.select(selector):
            element.extract()

    def clear(self) -> None:
        for child in self.children:
            child.extract()

    def set_text(self, text: str) -> None:
        self.clear()
        self.append(Text(text))

    def _adopt(self, child: "Node", before: "Node | None") -> None:
        if isinstance(child, Fragment):
            for node in child.children:
                self._adopt(node, before)
        elif child is not before:
            self.link(child.extract(), before)

    def link(self, child: "Node", before: "Node | None" = None) -> None:
        """Add a node that has no parent. Unlike `append`, this keeps a fragment whole."""
        child.parent = self
        self._join(self._last if before is None else before.previous_sibling, child)
        self._join(child, before)

    def _join(self, left: "Node | None", right: "Node | None") -> None:
        if left is None:
            self._first = right
        else:
            left.next_sibling = right
        if right is None:
            self._last = left
        else:
            right.previous_sibling = left

    def to_text(self) -> str:
        """Plain text, with a blank line between blocks."""
        pieces: list[str] = []
        pending: list[Node | str] = [self]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                pieces.append(node)
            elif isinstance(node, Text):
                pieces.append(node.data if node.closest("pre") else _SPACES.sub(_GAP, node.data))
            elif (tag := getattr(node, "tag", "")) not in ("script", "style"):
                opening, closing = _EDGES.get(tag, ("", ""))
                pending += [closing, *reversed(node.children), opening]
        return _BREAKS.sub(_widest, "".join(pieces).strip(_GAP + _LINE + _BLOCK))


# Marks, so that white space which is only layout can be merged while a listing's is kept.
_GAP, _LINE, _BLOCK = "\ufdd0", "\ufdd1", "\ufdd2"
_SPACES = regex(r"[ \t\n\f\r]+")
_BREAKS = regex(f"[{_GAP}{_LINE}{_BLOCK}]+")
_BLOCK_TAGS = "p div pre ul ol dl table blockquote figure section article hr h1 h2 h3 h4 h5 h6"
_EDGES = {
    **dict.fromkeys(_BLOCK_TAGS.split(), (_BLOCK, _BLOCK)),
    **dict.fromkeys(("br", "tr", "dt", "dd"), (_LINE, _LINE)),
    **dict.fromkeys(("td", "th"), (_GAP, _GAP)),
    "li": (f"{_LINE}*{_GAP}", _LINE),
}


def _widest(marks: re.Match[str]) -> str:
    return {_GAP: " ", _LINE: "\n", _BLOCK: "\n\n"}[max(marks[0])]


def _chain(node: Node | None, link: str) -> Iterator[Node]:
    """Looks one step ahead, so that the node in hand may be moved."""
    while node is not None:
        following = getattr(node, link)
        yield node
        node = following


class Text(Node):
    __slots__ = ("data",)

    def __init__(self, data: str) -> None:
        super().__init__()
        self.data = data

    @property
    def strings(self) -> Iterator[str]:
        yield self.data


class Comment(Node):
    __slots__ = ("data",)

    def __init__(self, data: str) -> None:
        super().__init__()
        self.data = data


class Fragment(Node):
    """The content of a `template`."""

    __slots__ = ()


class Element(Node):
    __slots__ = ("attrs", "tag")

    def __init__(
        self, tag: str, attrs: Mapping[str, str] | None = None, children: Iterable[Node] = ()
    ) -> None:
        super().__init__()
        self.tag = tag
        self.attrs = dict(attrs or {})
        self.extend(children)

    def attr(self, name: str, default: str | None = None) -> str | None:
        return self.attrs.get(name, default)

    def has_class(self, name: str) -> bool:
        return name in self.attrs.get("class", "").split()


class Document(Node):
    __slots__ = ("encoding",)

    def __init__(self, encoding: str | None = None) -> None:
        super().__init__()
        self.encoding = encoding

    def base_url(self, fallback: str) -> str:
        base = self.select_one("base[href]:not(template *, svg *)")
        declared = (base and base.attrs["href"].strip()) or ""
        for url in (URL.parse(declared, fallback or None) if declared else None, URL.parse(fallback)):
            if url and url.protocol not in ("javascript:", "data:") and len(url.href) <= _LONGEST_BASE:
                return str(url.href)
        return fallback

    def json_ld(self) -> list[Any]:
        values = []
        for script in self.select("script[type='application/ld+json' i]"):
            with suppress(ValueError, RecursionError):
                values.append(json.loads(script.text))
        return values
