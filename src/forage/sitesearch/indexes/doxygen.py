"""Doxygen's `search/` folder: a file of names for each first letter."""

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Further, Index, Lead
from forage.sitesearch.indexes._scripts import beside

_TEXT = r"'((?:[^'\\\n]|\\.)*)'"
_ENTRY = regex(rf"^\s*\[{_TEXT},\[{_TEXT},(.*)", re.M)
_PLACE = regex(rf"\[{_TEXT},\d,{_TEXT}\]")


def locate(front: Front) -> list[str]:
    return beside(front, r"""src=["']([^"']*?)search/searchdata\.js""", "search/searchdata.js")


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead | Further]:
    text = data.decode(errors="replace")
    if url.endswith("searchdata.js"):
        letters = re.findall(r'\b0: "([^"]*)"', text)[0]
        for at, letter in enumerate(letters):
            yield Further(urljoin(url, f"all_{at:x}.js"), initial=letter)
        # The menu that leads to these is drawn by a script.
        yield from (Lead(urljoin(url, f"../{name}.html")) for name in ("pages", "annotated"))
        return
    for _, written, places in _ENTRY.findall(text):
        name = unescape(written)
        for place, owner in _PLACE.findall(places):
            owner = unescape(owner).partition("(")[0]
            whole = owner if owner.endswith(f"::{name}") else f"{owner}::{name}"
            is_member = bool(re.fullmatch(r"[\w:]+", whole)) and owner not in ("", name)
            yield Lead(urljoin(url, place), name, symbol=whole if is_member else name)


INDEX = Index("Doxygen's search index", locate, parse)
