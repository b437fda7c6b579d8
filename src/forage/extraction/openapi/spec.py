"""Reading a description that may break its own rules, and following its `$ref`s."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, urljoin

from forage.core import one_line
from forage.markdown.spans import code_span

Object = dict[str, Any]
_LONGEST_CHAIN = 20


def mapping(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def words(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def code(value: Any) -> str:
    return _code(value) if isinstance(value, str) else ""


@lru_cache(4096)
def _code(text: str) -> str:
    return code_span(one_line(text, 1000) or '""')


class Spec:
    def __init__(self, root: Object, url: str, size: int) -> None:
        self.root = root
        self.size = size
        self.url = url
        self.unresolved: dict[str, None] = {}

    def resolve(self, value: Any) -> tuple[Object, str]:
        """What `value` stands for, and its name if it is a reference. One that leads nowhere keeps `$ref`."""
        node, name = mapping(value), ""
        for _ in range(_LONGEST_CHAIN):
            if not isinstance(ref := node.get("$ref"), str):
                break
            if (target := self._at(ref)) is None:
                self.unresolved[ref] = None
                break
            name = name or _name(ref)
            node = target if len(node) == 1 else target | {k: v for k, v in node.items() if k != "$ref"}
        return node, name

    def elsewhere(self, node: Object) -> str:
        """Where a reference that was not followed leads."""
        if not (ref := words(node.get("$ref"))):
            return ""
        try:
            return f"not resolved: {code(ref if ref[0] == '#' else urljoin(self.url, ref))}"
        except ValueError:
            return f"not resolved: {code(ref)}"

    def _at(self, ref: str) -> Object | None:
        if not ref.startswith("#/"):
            return None
        node: Any = self.root
        for step in _steps(ref):
            if isinstance(node, list) and re.fullmatch("[0-9]{1,9}", step) and int(step) < len(node):
                node = node[int(step)]
            else:
                node = mapping(node).get(step)
        return node if isinstance(node, dict) else {} if node is True else None


@lru_cache(4096)
def _steps(ref: str) -> list[str]:
    return [unquote(step).replace("~1", "/").replace("~0", "~") for step in ref.split("/")[1:]]


def _name(ref: str) -> str:
    """Only what has an entry of its own has a name."""
    *place, name = _steps(ref)
    return name if place in (["components", "schemas"], ["definitions"]) else ""
