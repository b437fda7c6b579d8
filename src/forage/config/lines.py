"""Where things stand in a config file, which tomllib does not say. Lines count from 1."""

import re
import tomllib
from collections.abc import Iterator

from forage.core.patterns import regex

_KEY = r"""(?:[\w.\- \t]|"[^"\n]*"|'[^'\n]*')+"""
_TABLE = regex(rf"\s*\[({_KEY})\]")
_ASSIGNMENT = regex(rf"({_KEY})=")
_LONGEST_STATEMENT = 50


def lines_of(key: str, text: str) -> range:
    """The statement that sets a dotted key, or the inline table that holds it."""
    first = next((number for number, found in _keys(text) if f"{key}.".startswith(f"{found}.")), 0)
    if not first:
        return range(0)
    lines = text.split("\n")
    lasts = range(first, first + _LONGEST_STATEMENT)
    return range(first, next((last for last in lasts if _parses(lines[first - 1 : last])), first) + 1)


def broken(text: str, error: Exception) -> range:
    """The statement that did not parse. After a bad table header, that is the whole table."""
    lines = text.split("\n")
    said = re.search(r"\(at line (\d+)", str(error))
    last = min(int(said[1]), len(lines)) if said else len(text.rstrip().split("\n"))
    # An open bracket or quote is noticed only lines later.
    starts = range(last, max(0, last - _LONGEST_STATEMENT), -1)
    first = next((number for number in starts if _parses(lines[: number - 1])), last)
    ends = [_TABLE] if lines[first - 1].lstrip().startswith("[") else [_TABLE, _ASSIGNMENT]
    later = range(first + 1, len(lines) + 1)
    stop = next((n for n in later if any(end.match(lines[n - 1]) for end in ends)), later.stop)
    while stop > first + 1 and re.fullmatch(r"\s*(#.*)?", lines[stop - 2]):
        stop -= 1
    return range(first, stop)


def statement(text: str, numbers: range) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n")[numbers.start - 1 : numbers.stop - 1])


def _parses(lines: list[str]) -> bool:
    try:
        tomllib.loads("\n".join([*lines, ""]))
    except (ValueError, RecursionError):
        return False
    return True


def _keys(text: str) -> Iterator[tuple[int, str]]:
    table = ""
    for number, line in enumerate(text.split("\n"), 1):
        if header := _TABLE.match(line):
            table = f"{_dotted(header[1])}."
        elif assignment := _ASSIGNMENT.match(line):
            yield number, table + _dotted(assignment[1])


def _dotted(key: str) -> str:
    return ".".join(a or b or c for a, b, c in re.findall(r""""([^"]*)"|'([^']*)'|([\w-]+)""", key))
