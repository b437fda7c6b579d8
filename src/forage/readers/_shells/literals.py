"""The values that a script writes out, read without running it. Whatever is computed is UNKNOWN."""

import json
import re
from collections.abc import Iterator
from typing import Any

from forage.core.patterns import regex


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Any = _Unknown()

_SKIPPED = regex(r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+", re.S)
_TOKEN = regex(
    r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
    r"|-?\d[\d.]*+(?:[eE][-+]?\d+)?|[\w$]++(?:\.[\w$]++)*+|\.\.\.|.",
    re.S,
)
_PATTERN = regex(r"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/")
_ESCAPE = regex(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_OPENERS, _ENDERS = ("{", "[", "("), (",", ";", "}", "]", ")", "")
_STATEMENTS = ("const", "let", "var", "function", "if", "return")
_DEEPEST = 80
_MOST_LOOKUPS = 50


class Script:
    """`known` gives the values of names such as `location.origin`."""

    def __init__(self, text: str, known: dict[str, str] | None = None) -> None:
        self._text = text
        self._known: dict[str, Any] = dict(known or {})

    def after(self, pattern: str) -> Iterator[Any]:
        """The value that follows each match of `pattern`, outside comments that fill their line."""
        for match in list(re.finditer(pattern, self._text))[:_MOST_LOOKUPS]:
            line = self._text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
            if not line.lstrip().startswith(("//", "*", "/*")):
                yield self._expression(match.end(), 0)[0]

    def _token(self, at: int) -> tuple[str, int]:
        skipped = _SKIPPED.match(self._text, at)
        token = _TOKEN.match(self._text, skipped.end() if skipped else at)
        return (token[0], token.end()) if token else ("", len(self._text))

    def _expression(self, at: int, depth: int) -> tuple[Any, int]:
        value, end = self._operand(at, depth)
        while True:
            token, after = self._token(end)
            if token == "+":
                more, end = self._operand(after, depth)
                value = value + more if isinstance(value, str) and isinstance(more, str) else UNKNOWN
            elif token in _ENDERS or (value is not UNKNOWN and self._opens_statement(end, after)):
                return value, end
            else:
                return UNKNOWN, self._skip(end)

    def _opens_statement(self, start: int, end: int) -> bool:
        """A word on a new line, after a value that had no semicolon."""
        return "\n" in self._text[start:end] and (
            self._text[end - 1].isalnum() or self._text[end - 1] in "_$"
        )

    def _operand(self, at: int, depth: int) -> tuple[Any, int]:
        token, end = self._token(at)
        if token in _ENDERS or depth > _DEEPEST:
            return UNKNOWN, self._skip(at)
        if token in ("{", "["):
            return (self._object if token == "{" else self._array)(end, depth + 1)
        if token[0] in "\"'`" and len(token) > 1:
            return self._string(token), end
        if token == "JSON.parse" and (opening := self._token(end))[0] == "(":
            text, end = self._expression(opening[1], depth + 1)
            return _json(text), self._token(end)[1]
        if re.match(r"-?\d", token):
            return _json(token), end
        if re.match(r"[\w$]", token) and token not in _STATEMENTS:
            return self._named(token, depth), end
        return UNKNOWN, self._skip(at)

    def _object(self, at: int, depth: int) -> tuple[Any, int]:
        fields: dict[str, Any] = {}
        while True:
            key, end = self._token(at)
            if key in ("}", "]", ")", ";", ""):
                return (fields if key == "}" else UNKNOWN), end
            mark, after = self._token(end)
            if key == ",":
                at = end
            elif key == "...":
                spread, at = self._expression(end, depth)
                fields |= spread if isinstance(spread, dict) else {}
            elif mark == ":":
                name = self._string(key) if key[0] in "\"'" else key
                fields[name], at = self._expression(after, depth)
            else:
                fields[key] = self._named(key, depth) if mark in (",", "}") else UNKNOWN
                at = self._skip(at)

    def _array(self, at: int, depth: int) -> tuple[Any, int]:
        items: list[Any] = []
        while True:
            token, end = self._token(at)
            if token == ",":
                at = end
            elif token in _ENDERS:
                return (items if token == "]" else UNKNOWN), end
            else:
                item, at = self._expression(at, depth)
                items.append(item)

    def _skip(self, at: int) -> int:
        """To the end of the expression that starts here."""
        depth, last = 0, "("
        while True:
            token, end = self._token(at)
            if not token or (not depth and token in _ENDERS):
                return at
            if token == "/" and (last in "(,=:[!&|?{;>" or last == "return"):
                pattern = _PATTERN.match(self._text, end - 1)
                end = pattern.end() if pattern else end
            depth += (token in _OPENERS) - (token in ("}", "]", ")"))
            at, last = end, token

    def _string(self, token: str) -> Any:
        text = token[1:-1]
        if token[0] == "`" and "${" in text:
            pieces = re.split(r"\$\{\s*([^{}]*?)\s*\}", text)
            pieces[1::2] = [self._named(name, _DEEPEST - 5) for name in pieces[1::2]]
            if not all(isinstance(piece, str) for piece in pieces):
                return UNKNOWN
            text = "".join(pieces)
        text = _ESCAPE.sub(_unescaped, text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _named(self, name: str, depth: int) -> Any:
        """A variable's value, if it is given one only once."""
        name = name.removeprefix("window.")
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name not in self._known and len(self._known) < _MOST_LOOKUPS and re.fullmatch(r"[\w$]+", name):
            self._known[name] = UNKNOWN
            given = re.finditer(rf"{re.escape(name)}(?<![\w$.]{re.escape(name)})\s*\+?=(?![=>])", self._text)
            if len(places := [match.end() for match in given]) == 1:
                self._known[name] = self._expression(places[0], depth + 1)[0]
        return self._known.get(name, UNKNOWN)


def is_known(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return value is not UNKNOWN


def _json(text: Any) -> Any:
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return UNKNOWN


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])
