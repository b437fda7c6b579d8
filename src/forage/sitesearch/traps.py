"""Noticing addresses that never end: calendars, query strings and chains of one page."""

import re
from collections import Counter

from forage.core.patterns import regex
from forage.store.site_index import Page

_DATE = regex(r"(?<!\d)[12]\d{3}[-/_.](?:1[0-2]|0?[1-9])(?!\d)|calendar", re.I)
# A Java server puts its session in the path, as `;jsessionid=…`.
_PARAMETERS = regex(r"\?|;\w+=")
_NUMBER = regex(r"\d+")
_DATE_WORDS = regex(
    r"\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*|[^a-z\x80-\U0010ffff]+"
)
_TARGET = regex(r"\]\([^)]*\)")
_SAMPLE = 2000
# Pages that lead to one another, under a suspect address or with nothing new to say.
_SUSPECT_RUN = 4
_BARREN_RUN = 20
_BARREN_PAGES = 6
_SUSPECT_PAGES = 200


def gist(markdown: str) -> str:
    """What remains of a short page without its numbers and dates."""
    return _DATE_WORDS.sub("", _TARGET.sub("", markdown).lower()) if len(markdown) < _SAMPLE else ""


def _shape(url: str) -> str:
    path, mark, _ = _PARAMETERS.sub("?", url).partition("?")
    return _NUMBER.sub("0", path) + mark


class Traps:
    """Judges only what links lead to. A page that the site's own index lists is always read."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._gists: Counter[int] = Counter()
        self._barren: Counter[str] = Counter()
        self._found: Counter[str] = Counter()
        self._repeats: set[str] = set()

    def saw(self, page: Page, text: str, *, copy: bool = False) -> None:
        self._gists[hash(text)] += 1
        if copy or (text and self._gists[hash(text)] > 1):
            self._repeats.add(page.key)
            self._barren[_shape(page.url)] += 1

    def run(self, source: Page, url: str) -> int | None:
        """The new page's place in a run of pages of its shape, or None if it should be left."""
        shape = _shape(url)
        run = source.run + 1 if shape == _shape(source.url) else 0
        if not self._is_suspect(url):
            return None if run > _BARREN_RUN and source.key in self._repeats else run
        self._found[shape] += 1
        return None if run > _SUSPECT_RUN or self._found[shape] > _SUSPECT_PAGES else run

    def is_exhausted(self, page: Page) -> bool:
        if not page.parent or not self._is_suspect(page.url):
            return False
        return self._barren[_shape(page.url)] >= _BARREN_PAGES

    def _is_suspect(self, url: str) -> bool:
        return bool(_PARAMETERS.search(url) or _DATE.search(url, len(self._root)))
