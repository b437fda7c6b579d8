"""Entries inside a listing: the options of a preformatted manual page, and declarations that have ids."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from forage.core.text import printable
from forage.dom import Element
from forage.extraction.html.blocks import Block

_OPTION_LINE = re.compile(r"^( *)(--?[^\W_]\S*(?:(?:,? |, +)(?:-\S+|[<\[A-Z][^\sa-z]*|<\S+))*)(.*)", re.M)
_DECLARED = re.compile(r"\s*(?:(?:const|var|type|#define) +)?(\w+(?:, \w+)*)")
_COMMENT = re.compile(r"\s*(?://|#|/?\*)")
_FEWEST_OPTIONS = 3
_LONGEST_ARGUMENTS = 40


class Listed(NamedTuple):
    """Lines of the listing, from 1, as in a `Part`."""

    start: int
    body: int
    end: int
    terms: list[str]


def declared_lines(source: str, marked: dict[str, Element]) -> dict[str, int]:
    """For each id that is a name, the line that declares it. They come in the order of the listing."""
    lines = printable(source).split("\n")
    declaring: dict[str, list[int]] = {}
    for number, line in enumerate(lines, 1):
        if declared := _DECLARED.match(line):
            for name in declared[1].split(", "):
                declaring.setdefault(name, []).append(number)
    found: dict[str, int] = {}
    at = 0
    for anchor, element in marked.items():
        name = anchor.rpartition(".")[2]
        numbers = declaring.get(name, [])
        # A member's id may be on an empty element before its comment.
        if (name != anchor or name in element.text) and (place := bisect_left(numbers, at)) < len(numbers):
            at = found[anchor] = numbers[place]
    return found


def listed_entries(listing: Block, marks: dict[str, int]) -> list[Listed]:
    source = listing.pieces[0]
    if marks:
        return list(_declarations(printable(source).split("\n"), marks))
    if listing.pieces[1] not in ("", "text", "console", "man") or source.count(" -") < _FEWEST_OPTIONS:
        return []
    options = list(_options(printable(source).split("\n")))
    # A column of negative numbers looks the same.
    lettered = sum(option.terms[0].lstrip("-")[0].isalpha() for option in options)
    return options if lettered >= _FEWEST_OPTIONS else []


def _declarations(lines: list[str], marks: dict[str, int]) -> Iterator[Listed]:
    """A declaration owns the comment above it."""
    names: dict[int, list[str]] = {}
    for anchor, line in marks.items():
        names.setdefault(line, []).extend((anchor, anchor.rpartition(".")[2]))
    for line, terms in names.items():
        start = line
        while start > 1 and _COMMENT.match(lines[start - 2]):
            start -= 1
        yield Listed(start, line + 1, line, terms)


def _options(lines: list[str]) -> Iterator[Listed]:
    """An option's description is indented under it, or follows it on its line."""
    at = 0
    while at < len(lines):
        start, terms = at, []
        indent = 0
        is_described = False
        while at < len(lines) and not is_described and (found := _OPTION_LINE.match(lines[at])):
            # `--long` may stand in the column of the long options, deeper than `-s, --short`.
            indent = len(found[1])
            rest = found[3]
            terms.append(found[2])
            is_described = rest.startswith("  ") or len(rest) > _LONGEST_ARGUMENTS or len(rest.split()) > 3
            at += 1
        if not terms:
            at += 1
            continue
        body = end = at
        while at < len(lines) and _is_description(lines[at], indent):
            at += 1
            end = at if lines[at - 1].strip() else end
        if (end > body or is_described) and not lines[body - 1].endswith("\\"):
            yield Listed(start + 1, body + 1, end, terms)


def _is_description(line: str, indent: int) -> bool:
    words = line.lstrip(" ")
    depth = len(line) - len(words)
    return not words or (depth > indent and not (words.startswith("--") and depth <= indent + 4))
