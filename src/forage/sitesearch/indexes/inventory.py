"""`objects.inv`, from Sphinx or mkdocstrings: the page and anchor of every documented name."""

import zlib
from collections.abc import Iterator
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front, Index, Lead, mkdocs, sphinx
from forage.sitesearch.indexes._scripts import beside

_ROW = regex(r"(.+?) (\w+:\S+) -?\d+ (\S*) (.*)")
_LARGEST = 50 << 20


def locate(front: Front) -> list[str]:
    if "mkdocstrings" in front.source:
        return [urljoin(url, "../objects.inv") for url in mkdocs.locate(front)]
    return beside(front, sphinx.STATIC, "objects.inv")


def parse(data: bytes, url: str, front: Front) -> Iterator[Lead]:
    version, _, _, _, packed = data.split(b"\n", 4)
    if b"inventory version 2" not in version:
        raise ValueError("not an inventory")
    folder = urljoin(url, ".")
    for row in zlib.decompressobj().decompress(packed, _LARGEST).decode(errors="replace").split("\n"):
        if found := _ROW.fullmatch(row[:1000]):
            name, role, place, title = found.groups()
            address = folder + (place[:-1] + name if place.endswith("$") else place)
            if role in ("std:label", "std:doc"):
                yield Lead(address, name if title == "-" else title)
            elif role != "c:functionParam":
                yield Lead(address, name, symbol=name)


INDEX = Index("objects.inv", locate, parse)
