"""Entries inside a listing: the terms of a preformatted manual page, and declarations that have ids."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from forage.core.patterns import regex
from forage.core.text import printable
from forage.dom import Element
from forage.extraction.html.blocks import Block

_OPTION_LINE = regex(r"^( *)(--?[^\W_]\S*(?:(?:,? |, +)(?:-\S+|[<\[A-Z][^\sa-z]*|<\S+))*)(.*)", re.M)
_DECLARED = regex(r"\s*(?:(?:const|var|type|#define) +)?(\w+(?:, \w+)*)")
_COMMENT = regex(r"\s*(?://|#|/?\*)")
_TAG = regex(r"( *)([A-Za-z_$]\S+) *")
_SENTENCE = regex(r"[A-Z][a-z]*(?: +\S+)?(?: +[a-z]+){2}")
_HANG = " " * 7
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
    if listing.pieces[1] not in ("", "text", "console", "man"):
        return []
    found: list[Listed] = []
    if source.count(" -") >= _FEWEST_OPTIONS:
        options = list(_options(printable(source).split("\n")))
        # A column of negative numbers looks the same.
        if sum(option.terms[0].lstrip("-")[0].isalpha() for option in options) >= _FEWEST_OPTIONS:
            found += options
    if source.count("\n" + _HANG) >= _FEWEST_OPTIONS:
        tags = list(_tags(printable(source).split("\n")))
        if sum(is_prose for _, is_prose in tags) >= max(_FEWEST_OPTIONS, len(tags) / 2):
            found += (tag for tag, _ in tags)
    return found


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


def _tags(lines: list[str]) -> Iterator[tuple[Listed, bool]]:
    """A manual page's other terms, known by nroff's odd indentation, and whether a sentence follows each."""
    for at in range(len(lines) - 1):
        tag = _TAG.match(lines[at])
        if not tag or (
            at
            and lines[at - 1].startswith(tag[1])
            and lines[at - 1].strip(" ")
            and not lines[at - 1].isupper()
        ):
            continue
        margin = tag[1] + _HANG
        described = lines[at + 1].removeprefix(margin)
        if described == lines[at + 1] or not described[:1].strip():
            continue
        end = after = at + 2
        while after < len(lines) and (lines[after].startswith(margin) or not lines[after].strip()):
            after += 1
            end = after if lines[after - 1].strip() else end
        # A short term has the start of its description beside it.
        is_beside = len(tag[0]) == len(margin) and len(lines[at]) > len(margin) + _LONGEST_ARGUMENTS
        term = tag[2] if is_beside else lines[at]
        yield (
            Listed(at + 1, at + 2, end, [term]),
            bool(_SENTENCE.match(lines[at][len(margin) :] if is_beside else described)),
        )


def _is_description(line: str, indent: int) -> bool:
    words = line.lstrip(" ")
    depth = len(line) - len(words)
    return not words or (depth > indent and not (words.startswith("--") and depth <= indent + 4))
