"""Reading the data that generators wrap in JavaScript, and finding their files."""

import json
import re
from html import unescape
from typing import Any
from urllib.parse import urljoin

from forage.core.patterns import regex
from forage.sitesearch.indexes import Front

_TAG = regex(r"<[^<>]*>")


def literal(data: bytes, opening: str = "{") -> Any:
    """The first JSON value in a script."""
    text = data.decode("utf-8-sig", errors="replace")
    return json.JSONDecoder().raw_decode(text, text.index(opening))[0]


def beside(front: Front, pattern: str, name: str) -> list[str]:
    """The address of `name` in the folder that the pattern's group gives, relative to the first page."""
    if not (found := re.search(pattern, front.source)):
        return []
    folder = unescape(found[1]).replace("\\/", "/")
    return [urljoin(front.url, f"{folder.removesuffix('/')}/{name}" if folder else name)]


def plain(html: str) -> str:
    return unescape(_TAG.sub(" ", html))
