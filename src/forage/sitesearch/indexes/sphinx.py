"""Sphinx's `searchindex.js`: the stems on each page, and every title."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote, urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Further, Index, Lead
from forage.sitesearch.indexes._scripts import beside, literal

STATIC = r"""src=["']([^"']*?)_static/(?:documentation_options|doctools)\.js"""
# Before version 5, keys that are identifiers had no quotes.
_BARE_KEY = regex(rb'("(?:[^"\\]|\\.)*")|(?<=[{,])([A-Za-z_]\w*)(?=:)')


def locate(front: Front) -> list[str]:
    return beside(front, STATIC, "searchindex.js")


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead | Further]:
    if not re.search(rb'\(\s*\{\s*"', data[:100]):
        data = _BARE_KEY.sub(lambda found: found[1] or b'"%s"' % found[2], data)
    index = literal(data)
    as_folders = bool(re.search(r"""href=["'][^"']*(?:genindex|search)/["']""", front.source))
    pages = [urljoin(url, _file(name, as_folders)) for name in index["docnames"]]
    words: dict[int, list[str]] = defaultdict(list)
    titled: dict[int, list[str]] = defaultdict(list)
    for table, bags in ((index["terms"], words), (index["titleterms"], titled)):
        for term, holders in table.items():
            for at in holders if isinstance(holders, list) else [holders]:
                bags[at].append(term)
    for at, (page, title) in enumerate(zip(pages, index["titles"], strict=True)):
        yield Lead(page, re.sub(r"<[^<>]*>", "", title), bag=" ".join(words[at] + titled[at]))
        if "alltitles" not in index:
            yield Lead(page, " ".join(titled[at]))
    for title, places in index.get("alltitles", {}).items():
        yield from (Lead(pages[at], title) for at, *_ in places)


def _file(name: str, as_folders: bool) -> str:
    path = f"./{quote(name)}"
    if not as_folders:
        return f"{path}.html"
    return path.removesuffix("index") if path.endswith("/index") else f"{path}/"


INDEX = Index("Sphinx's search index", locate, parse, full_text=True)
