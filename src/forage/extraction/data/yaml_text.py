"""YAML's values and the lines of its keys, from the parser's events.

PyYAML's own loader follows YAML 1.1, in which `on` and `no` are booleans and `1.10` is 1.1.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import yaml

from forage.core import ForageError
from forage.core.patterns import regex
from forage.extraction.data.keys import MAX_DEPTH, NAMING_KEYS, Key, too_deep
from forage.extraction.data.values import Number

MAX_ALIASED = 1_000_000
"""Values that aliases may stand for, in all."""

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = regex(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# YAML 1.1 ends a line at these too, and no editor does.
_ODD_BREAKS = dict.fromkeys(map(ord, "\u2028\u2029\f\ufffe\uffff"), " ")


class Invalid(Exception):
    """Its argument says where, and why."""


def documents(text: str) -> list[tuple[Any, Key]]:
    """Each document's value and keys. `text` must be printable."""
    try:
        return list(_Reader(text.translate(_ODD_BREAKS)).documents())
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        raise Invalid(f"line {mark.line + 1}: {problem}" if mark else "it holds a barred character") from None


class _Reader:
    def __init__(self, text: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._filled = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = self._aliased = 0

    def documents(self) -> Iterator[tuple[Any, Key]]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                yield self._node(event, 0)

    def _node(self, event: Any, depth: int) -> tuple[Any, Key]:
        start, end = event.start_mark.line + 1, event.end_mark.line + bool(event.end_mark.column)
        key, before = Key((), start, max(start, end)), self._values
        self._values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain(event.value)
            if key.end > start:
                key.end = self._filled[bisect_right(self._filled, key.end) - 1]
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor), key
        elif depth >= MAX_DEPTH:
            raise too_deep("YAML")
        else:
            value = self._collection(event, key, depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value, key

    def _alias(self, anchor: str | None) -> Any:
        value, size = self._anchors.get(anchor or "", (None, 0))
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED:
            message = f"The YAML's aliases stand for more than {MAX_ALIASED:,} values."
            raise ForageError("too_large", message, "Read it with `mode: raw`.")
        return value

    def _collection(self, opening: Any, key: Key, depth: int) -> Any:
        children: list[Key] = []
        items: list[Any] = []
        members: dict[str, Any] = {}
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            value, child = self._node(event, depth + 1)
            if is_mapping:
                name, start = event.value if isinstance(event, yaml.ScalarEvent) else "?", child.start
                value, child = self._node(next(self._events), depth + 1)
                child.steps, child.start, child.end = (name,), start, max(start, child.end)
                if name != "<<":
                    members[name] = value
                else:
                    for merged in value if isinstance(value, list) else [value]:
                        members = {**merged, **members} if isinstance(merged, dict) else members
            else:
                child.steps, child.label = (len(items),), label(value)
                items.append(value)
            children.append(child)
        key.children = children
        closing: Any = event.end_mark
        key.end = closing.line + 1 if opening.flow_style or not children else children[-1].end
        return members if is_mapping else items


def _plain(text: str) -> Any:
    if len(text) < 6 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return Number(text) if _NUMBER.fullmatch(text) else text


def label(record: Any) -> str:
    """What a record calls itself."""
    names = (record.get(key) for key in NAMING_KEYS) if isinstance(record, dict) else ()
    return next((name for name in names if isinstance(name, str)), "")
