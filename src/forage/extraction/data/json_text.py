"""Where the values of a JSON text lie. The standard decoder finds each one's end."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from forage.core.patterns import regex
from forage.extraction.data.keys import MAX_DEPTH, NAMING_KEYS, Key, Step, too_deep

_WIDTH = 100
_DEEPEST_INDENT = 16
_GAP = regex(r"[\s,:]*")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = regex(rf"{_STRING}|(//.*|/\*(?s:.*?)(?:\*/|\Z))")
_TRAILING_COMMA = regex(rf"{_STRING}|(,)(?=\s*+[\]}}])")
# Only the extent of a value matters, so nothing is kept of an object, and no number is too long.
_skip = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len, strict=False)


def checked(text: str) -> str:
    """`text` as strict JSON: comments and trailing commas become spaces. Raises `JSONDecodeError`."""
    try:
        try:
            _skip.decode(text)
        except json.JSONDecodeError:
            text = _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))
            _skip.decode(text)
    except RecursionError:
        raise too_deep("JSON") from None
    return text


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0]) if found[1] else found[0]


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _members(text: str, at: int) -> Iterator[tuple[Step, int, int, int, Any]]:
    """For the container at `at`: each member's key, where it and its value start, its end, and a scalar."""
    is_object, index = text[at] == "{", 0
    at = _after_gap(text, at + 1)
    while text[at] not in "]}":
        key, value_at = _skip.raw_decode(text, at) if is_object else (index, at)
        value_at = _after_gap(text, value_at)
        value, end = _skip.raw_decode(text, value_at)
        yield key, at, value_at, end, value if text[value_at] == '"' else None
        at, index = _after_gap(text, end), index + 1


def is_minified(text: str) -> bool:
    return len(text) > 1.5 * _WIDTH * (text.strip().count("\n") + 1) and text.strip().count("\n") < 3


def laid_out(text: str) -> str:
    """With a line for each member that does not fit on its parent's. Only white space changes."""
    lines: list[str] = []

    def write(start: int, value_at: int, end: int, depth: int) -> None:
        indent = "  " * min(depth, _DEEPEST_INDENT)
        if text[value_at] not in "[{" or (depth and end - start <= _WIDTH):
            lines.append(indent + text[start:end])
            return
        if depth >= MAX_DEPTH:
            raise too_deep("JSON")
        lines.append(indent + text[start : value_at + 1])
        shares_line = False
        for number, (_, inner_start, inner_at, inner_end, _) in enumerate(_members(text, value_at)):
            is_bare = inner_start == inner_at and text[inner_at] not in "[{"
            lines[-1] += "," * bool(number)
            if is_bare and shares_line and len(lines[-1]) + inner_end - inner_at < _WIDTH:
                lines[-1] += text[inner_at:inner_end]
            else:
                write(inner_start, inner_at, inner_end, depth + 1)
            shares_line = is_bare
        lines.append(indent + text[end - 1])

    first = _after_gap(text, 0)
    write(first, first, len(text.rstrip()), 0)
    return "\n".join(lines)


def keys_of(text: str) -> Iterator[Key]:
    """Lazily, so that a large file is only read as deep as its map goes."""
    line_ends = [found.start() for found in re.finditer("\n", text)]

    def keys(at: int, depth: int) -> Iterator[Key]:
        if depth >= MAX_DEPTH:
            raise too_deep("JSON")
        for step, start, value_at, end, _ in _members(text, at):
            key = Key((step,), bisect_right(line_ends, start) + 1, bisect_right(line_ends, end - 1) + 1)
            if text[value_at] in "[{":
                key.children = keys(value_at, depth + 1)
                key.label = label(text, value_at) if isinstance(step, int) else ""
            yield key

    return keys(_after_gap(text, 0), 0)


def label(text: str, at: int) -> str:
    """What the record at `at` calls itself."""
    if text[at] != "{":
        return ""
    strings = {key: value for key, _, _, _, value in _members(text, at)}
    return next((strings[key] for key in NAMING_KEYS if strings.get(key)), "")
