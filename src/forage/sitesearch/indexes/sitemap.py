"""Sitemaps: the address of every page."""

import re
import zlib
from collections.abc import Iterator
from html import unescape
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Further, Index, Lead

_LOCATION = regex(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)")
_LARGEST = 50 << 20


def locate(front: Front) -> list[str]:
    named = sorted(front.sitemaps, key=lambda url: not url.startswith(front.root))[:2]
    usual = [f"{front.root}sitemap.xml", *([] if named else [urljoin(front.root, "/sitemap.xml")])]
    return list(dict.fromkeys([*named, *usual]))


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead | Further]:
    if data.startswith(b"\x1f\x8b"):
        data = zlib.decompressobj(31).decompress(data, _LARGEST)
    text = data.decode(errors="replace")
    addresses = [urljoin(url, unescape(found)) for found in _LOCATION.findall(text)]
    if "<sitemapindex" not in text[:2000]:
        yield from map(Lead, addresses)
        return
    # A large site has a map for each product or language: those that name our folder come first.
    ours = set(re.findall(r"[a-z\d]+", front.root.lower()))
    addresses.sort(key=lambda address: -len(ours.intersection(re.findall(r"[a-z\d]+", address.lower()))))
    yield from map(Further, addresses)


INDEX = Index("the sitemap", locate, parse, general=True)
