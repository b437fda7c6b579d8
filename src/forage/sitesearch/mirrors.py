"""Noticing the other versions and languages of a site, in a folder, a file's name or a query.

A name cannot tell: `docs/next/` is a version if `docs/` has the same pages, and `serde/de/` is a module.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from forage.core.patterns import regex
from forage.core.urls import page_key
from forage.sitesearch.scope import DOUBTFUL, EDITION, LANGUAGE, standing

_NAME = f"{EDITION.pattern}|{DOUBTFUL.pattern}"
_FOLDER = regex(f"(?<=/)({_NAME})/(?=[^?])", re.I)
_CHOICE = regex(rf"(?<=[?&])(?:hl|lang|language|locale|version)=({_NAME})(?:&|$)", re.I)
_SUFFIX = regex(rf"(?<=[^/])\.({LANGUAGE.pattern})$", re.I)
# Here each version has notes of its own, under the same name.
_NOTES = regex(r"(?:release|change|news|whats-?new|upgrad|migrat)[^/]*/$", re.I)
# An old version has lost many of its pages' names. A translation has nearly all.
_OF_A_VERSION, _OF_ANOTHER = 1 / 3, 3 / 4
_FEWEST_IF_DOUBTFUL = 3


class _Edition(NamedTuple):
    """`mark` is a folder's address, a file's suffix (`.fr`), or a parameter with its value."""

    mark: str
    name: str


class Mirrors:
    """Works on pages' keys. The editions of the `first` page are the ones that were asked for."""

    def __init__(self, root: str, first: str, marks: Iterable[str]) -> None:
        self._root = root
        self.marks = set(marks)
        self._chosen = {edition for _, edition in self._editions(first)}
        self._trusted = set(self._chosen)
        self._seen: set[str] = set()
        self._twins: dict[str, list[_Edition]] = defaultdict(list)
        self._sizes: Counter[_Edition] = Counter()
        self._repeated: dict[_Edition, set[str]] = defaultdict(set)

    def holds(self, key: str) -> bool:
        return bool(self.marks) and any(edition.mark in self.marks for _, edition in self._editions(key))

    def notice(self, keys: Iterable[str], *, one_version: bool = False) -> bool:
        """True if the pages show a further mirror. With `one_version`, only a language may be one."""
        touched: dict[str, None] = {}
        for key in keys:
            if key not in self._seen:
                self._seen.add(key)
                touched[key] = None
                for twin, edition in self._editions(key):
                    touched[twin] = None
                    self._twins[twin].append(edition)
                    self._sizes[edition] += 1
                    if one_version and not LANGUAGE.fullmatch(edition.name):
                        self._trusted.add(edition)
        suspects = set()
        for twin in filter(self._twins.__contains__, touched):
            for edition in self._outranked(twin):
                self._repeated[edition].add(twin)
                suspects.add(edition)
        found = {each.mark for each in suspects - self._trusted if self._repeats_enough(each)} - self.marks
        self.marks |= found
        return bool(found)

    def _editions(self, key: str) -> Iterator[tuple[str, _Edition]]:
        """Each edition that the key names, with what the key would be without it."""
        for match in _FOLDER.finditer(path := key.partition("?")[0], len(self._root)):
            if not _NOTES.search(path, len(self._root), match.start()):
                yield key[: match.start()] + key[match.end() :], _Edition(key[: match.end()], match[1])
        if suffix := _SUFFIX.search(key, max(len(self._root), len(key) - 8)):
            yield page_key(key[: suffix.start()]), _Edition(suffix[0], suffix[1])
        for match in _CHOICE.finditer(key, len(path)):
            rest = (key[: match.start()] + key[match.end() :]).rstrip("?&")
            yield page_key(rest), _Edition(match[0].rstrip("&"), match[1])

    def _outranked(self, twin: str) -> list[_Edition]:
        editions = self._twins[twin]
        if twin in self._seen:
            return editions
        named = [each for each in editions if each in self._chosen or EDITION.fullmatch(each.name)]
        best = max(named, key=lambda each: (each in self._chosen, standing(each.name)), default=None)
        return [each for each in editions if best and each != best]

    def _repeats_enough(self, edition: _Edition) -> bool:
        is_suffix = edition.mark.startswith(".")
        if not edition.mark.endswith("/") and not is_suffix:
            return True  # A parameter's own name says what it chooses.
        is_sure = EDITION.fullmatch(edition.name)
        share = _OF_A_VERSION if is_sure and not LANGUAGE.fullmatch(edition.name) else _OF_ANOTHER
        # `.pl` is as often a script, unless the first page is named in that way too.
        fewest = 1 if is_sure and (self._chosen or not is_suffix) else _FEWEST_IF_DOUBTFUL
        return len(self._repeated[edition]) >= max(fewest, share * self._sizes[edition])
