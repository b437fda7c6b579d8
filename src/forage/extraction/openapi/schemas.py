"""A schema as a nested list of its fields."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from forage.core import ForageError
from forage.extraction.data.values import as_json
from forage.extraction.openapi.spec import Object, Spec, code, listed, mapping, words
from forage.markdown.posts import nested

FIELDS = 100_000
"""What references may expand to, beyond one field for every ten characters of the file."""

_MOST_HOPS = 4
_MAX_DEPTH = 40
_CHOICES = {"oneOf": "one of", "anyOf": "any of"}
# Further schemas that a value must meet, or must not. `_ALSO` holds those of `allOf` that cannot be merged.
_ALSO = " also"
_RULES = {
    "if": "if",
    "then": "then",
    "else": "else",
    "not": "must not be",
    "contains": "contains",
    "propertyNames": "each key",
}
_STRICTER = {
    "minimum": max, "exclusiveMinimum": max, "minLength": max, "minItems": max, "minProperties": max,
    "maximum": min, "exclusiveMaximum": min, "maxLength": min, "maxItems": min, "maxProperties": min,
}  # fmt: skip
_COMPOSED = frozenset(("$ref", "allOf", *_CHOICES))
_HOLDING = _COMPOSED | {
    *_RULES,
    _ALSO,
    "properties",
    "patternProperties",
    "additionalProperties",
    "items",
    "prefixItems",
}
_FLAGS = {
    "nullable": "nullable", "x-nullable": "nullable", "readOnly": "read-only", "writeOnly": "write-only",
    "deprecated": "deprecated", "uniqueItems": "unique items",
}  # fmt: skip
_LIMITS = {*_STRICTER, "const", "default", "multipleOf", "pattern", "collectionFormat", "dependentRequired"}
_TELLING = _HOLDING | {*_FLAGS, *_LIMITS, "enum", "discriminator"}


class _Walk(NamedTuple):
    """`hops` is how many more named schemas are opened on the way down; the rest are only named."""

    hops: int
    opened: set[str]
    is_described: bool = True
    skipped: str = ""
    inside: tuple[str, ...] = ()
    depth: int = 0


class Schemas:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._lines, self._most = 0, FIELDS + spec.size // 10
        # By identity. Each schema is kept with its answer, so that no other can take its address.
        self._flattened: dict[int, tuple[Any, tuple[Object, str]]] = {}
        self._fitted: dict[tuple[str, int, str], list[str]] = {}

    def fields(self, schema: Any, room: int, skipped: str = "") -> list[str]:
        """Its fields, with as many levels of named schemas opened as fit in `room`.

        Fields with the flag `skipped` are left out. What has no name is never cut: it has no other place.
        """
        key = (as_json(schema, 300) or str(id(schema)), room, skipped)
        if key not in self._fitted:
            self._fitted[key] = self._fit(schema, room, skipped)
        self._spend(len(self._fitted[key]))
        return self._fitted[key]

    def _fit(self, schema: Any, room: int, skipped: str) -> list[str]:
        best = list(self._inner(schema, _Walk(0, set(), skipped=skipped)))
        for hops in range(1, _MOST_HOPS + 1 if sum(map(len, best)) < room else 0):
            lines = self._within(room, schema, _Walk(hops, set(), skipped=skipped))
            if lines is None and not best:
                lines = self._within(room, schema, _Walk(1, set(), False, skipped))
                return lines or []
            if lines is None or lines == best:
                break
            best = lines
        return best

    def _within(self, room: int, schema: Any, walk: _Walk) -> list[str] | None:
        lines = []
        for line in self._inner(schema, walk):
            if (room := room - len(line) - 1) < 0:
                return None
            lines.append(line)
        return lines

    def own_fields(self, name: str, schema: Any) -> list[str]:
        return list(self._inner(schema, _Walk(0, set(), inside=(name,))))

    def item(self, label: str, schema: Any, before: list[str], description: str = "") -> list[str]:
        """A parameter or header."""
        return list(self._item(label, schema, _Walk(1, set()), before, description))

    def summary(self, schema: Any, inside: tuple[str, ...] = (), depth: int = 0) -> str:
        """Its type and limits, such as "array of `Pet`, maxItems 10"."""
        node, name = self._flat(schema)
        if not name and (ref := words(mapping(schema).get("$ref"))) in inside:
            return f"{code(ref)}, a cycle"
        if not name and _TELLING.isdisjoint(node) and isinstance(kind := node.get("type"), str):
            return f"{kind}, {node['format']}" if words(node.get("format")) else kind
        if name in inside:
            return f"{code(name)}, a cycle"
        kinds = [kind for kind in listed(node.get("type")) if isinstance(kind, str)]
        kinds = _bare_types(node) or kinds
        if "items" in node and depth < 5:
            array = f"array of {self.summary(node['items'], inside, depth + 1) or 'any'}"
            kinds = [array, *(kind for kind in kinds if kind != "array")]
        elif name and (kinds == ["object"] or "properties" in node):
            kinds = [kind for kind in kinds if kind == "null"]
        elif not kinds and "properties" in node:
            kinds = ["object"]
        facts = [
            " or ".join([code(name)] * bool(name and kinds in ([], ["null"])) + kinds),
            self._spec.elsewhere(node),
            words(node.get("format")),
            *[_FLAGS[key] for key in node if key in _FLAGS and node[key] is True],
            *[f"{key} {_literal(node[key])}" for key in node if key in _LIMITS],
        ]
        facts.append("no other keys" * (node.get("additionalProperties") is False and not name))
        if values := listed(node.get("enum")):
            facts.append(" | ".join(map(_literal, values)))
        if not _bare_types(node):
            facts += (text for key, text in _CHOICES.items() if node.get(key) and not name)
        if chooser := words(mapping(node.get("discriminator")).get("propertyName")):
            facts.append(f"told by {code(chooser)}")
        return ", ".join(filter(None, facts))

    def _flat(self, schema: Any, depth: int = 0) -> tuple[Object, str]:
        """Resolved, and with the members of `allOf` merged."""
        if isinstance(schema, dict) and _COMPOSED.isdisjoint(schema):
            return schema, ""
        if id(schema) not in self._flattened:
            self._flattened[id(schema)] = schema, self._merged(schema, depth)
        return self._flattened[id(schema)][1]

    def _merged(self, schema: Any, depth: int) -> tuple[Object, str]:
        node, name = self._spec.resolve(schema)
        choices = [*listed(node.get("oneOf")), *listed(node.get("anyOf"))]
        others = [choice for choice in choices if choice != {"type": "null"}]
        members = [*listed(node.get("allOf")), *(others if len(others) == 1 else ())]
        if not members or depth > 8:
            return node, name
        dropped = ("allOf", *(_CHOICES if len(others) == 1 else ()))
        own = {key: value for key, value in node.items() if key not in dropped}
        self._spend(len(members))
        parts = [self._flat(member, depth + 1) for member in members]
        merged: Object = {"nullable": True} if len(others) == 1 < len(choices) else {}
        for part in [*(part for part, _ in parts), own]:
            properties = mapping(merged.get("properties")).copy()
            for key, value in mapping(part.get("properties")).items():
                properties[key] = {"allOf": [properties[key], value]} if key in properties else value
            required = [*listed(merged.get("required")), *listed(part.get("required"))]
            both = _both(merged, part)
            merged |= (
                part | both | {"required": required} | ({"properties": properties} if properties else {})
            )
        shapes = [inner for part, inner in parts if inner or "properties" in part]
        return merged, name or (shapes[0] if len(shapes) == 1 and "properties" not in own else "")

    def _inner(self, schema: Any, walk: _Walk) -> Iterator[str]:
        node, name = self._flat(schema)
        if walk.depth > _MAX_DEPTH:
            yield f"- (nested more than {_MAX_DEPTH} levels deep)"
            return
        walk = walk._replace(depth=walk.depth + 1)
        # A named list is shown as its items, so there is nothing to put off.
        if name and "items" not in node:
            if not walk.hops or name in walk.inside or name in walk.opened:
                return
            walk.opened.add(name)
            walk = walk._replace(hops=walk.hops - 1)
        if place := name or words(mapping(schema).get("$ref")):
            if place in walk.inside:
                return
            walk = walk._replace(inside=(*walk.inside, place))
        required = listed(node.get("required"))
        for key, value in mapping(node.get("properties")).items():
            if not (walk.skipped and self._spec.resolve(value)[0].get(walk.skipped) is True):
                yield from self._item(code(key), value, walk, ["required"] * (key in required))
        for key, value in mapping(node.get("patternProperties")).items():
            yield from self._item(f"keys like {code(key)}", value, walk, [])
        if mapping(node.get("additionalProperties")):
            yield from self._item("any other key", node["additionalProperties"], walk, [])
        for number, value in enumerate(listed(node.get("prefixItems"))):
            yield from self._item(f"item {number}", value, walk, [])
        if "items" in node:
            yield from self._inner(node["items"], walk)
        for key in () if _bare_types(node) else _CHOICES:
            for number, choice in enumerate(listed(node.get(key)), 1):
                yield from self._item(f"choice {number}", choice, walk, _needs(choice))
        rules = [(label, node[key]) for key, label in _RULES.items() if key in node]
        for label, rule in [*rules, *(("and also", one) for one in listed(node.get(_ALSO)))]:
            yield from self._item(label, rule, walk, _needs(rule))

    def _item(self, label: str, schema: Any, walk: _Walk, before: list[str], text: str = "") -> Iterator[str]:
        self._spend(1)
        facts = ", ".join(filter(None, [*before, self.summary(schema, walk.inside)]))
        node = self._flat(schema)[0]
        text = (text or words(node.get("description"))) if walk.is_described else ""
        yield from described(f"- {label} ({facts})" if facts else f"- {label}", text)
        if not _HOLDING.isdisjoint(node):
            for line in self._inner(schema, walk):
                yield f"  {line}"

    def _spend(self, lines: int) -> None:
        self._lines += lines
        if self._lines > self._most:
            message = f"The OpenAPI file's references expand to more than {self._most:,} fields."
            raise ForageError("too_large", message, "Read it with `mode: raw`.")


def _both(first: Object, second: Object) -> Object:
    """Where two members of `allOf` say the same kind of thing, both hold."""
    both: Object = {}
    also = [*listed(first.get(_ALSO)), *listed(second.get(_ALSO))]
    for key in [key for key in first if key in second and first[key] != second[key]]:
        if key in _STRICTER:
            with suppress(ValueError, TypeError):
                both[key] = _STRICTER[key](first[key], second[key], key=float)
        elif key == "enum":
            both[key] = [value for value in listed(first[key]) if value in listed(second[key])] or second[key]
        elif key == "items":
            both[key] = {"allOf": [first[key], second[key]]}
        elif key in (*_CHOICES, "not", "pattern"):
            also.append({key: first[key]})
    if "if" in first and "if" in second:
        also.append({key: first.pop(key) for key in ("if", "then", "else") if key in first})
    return both | {_ALSO: also} if also else both


def _needs(schema: Any) -> list[str]:
    """What it requires but does not describe."""
    own = mapping(schema)
    names = [
        name for name in listed(own.get("required")) if words(name) not in mapping(own.get("properties"))
    ]
    return [f"needs {', '.join(map(code, names))}"] if names else []


def _bare_types(node: Object) -> list[str]:
    """The choices, when each is a type and no more."""
    if "oneOf" not in node and "anyOf" not in node:
        return []
    choices = [mapping(choice) for key in _CHOICES for choice in listed(node.get(key))]
    kinds = [words(choice.get("type")) if len(choice) == 1 else "" for choice in choices]
    return kinds if all(kinds) else []


def described(item: str, description: str) -> list[str]:
    """A list item. Its description joins its line, unless it has lists or code."""
    if "\n" in description and re.search(r"```|~~~|\n\s*(?:[-*+|]|\d+\.) |\n\n    ", description):
        return [f"{item}:", *(f"  {line}" for line in nested(description, 4).split("\n"))]
    return [f"{item}: {' '.join(description.split())}" if description else item]


def _literal(value: Any) -> str:
    return code(value if isinstance(value, str) else as_json(value, 500) or "…")
