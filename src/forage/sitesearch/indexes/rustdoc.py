"""rustdoc's `all.html`: the page of every item. Its search index changes its private format too often."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Index, Lead
from forage.sitesearch.indexes._scripts import plain

_ITEM = regex(r"""<li><a href=["']([^"'#]+\.html)["'][^>]*>(.{1,400}?)</a>""")


def locate(front: Front) -> list[str]:
    root = re.search(r'data-root-path="([^"]*)"', front.source)
    crate = re.search(r'data-current-crate="([^"]+)"', front.source)
    return [urljoin(front.url, f"{root[1]}{crate[1]}/all.html")] if root and crate else []


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead]:
    crate = url.split("/")[-2]
    for page, written in _ITEM.findall(data.decode(errors="replace")):
        name = plain(written).replace(" ", "")
        yield Lead(urljoin(url, page), name, symbol=f"{crate}::{name}")


INDEX = Index("rustdoc's list of items", locate, parse)
