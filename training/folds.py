"""Cross-validation grouped by domain: which fold a page is in, and reading it with that fold's model."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection import model
from forage.extraction.html.selection.choosing import choose

FOLDS = 5
FOLD_MODELS = [Path(__file__).resolve().parents[1] / f".cache/folds/{fold}.npz" for fold in range(FOLDS)]
_SUFFIXES = frozenset({"co", "com", "org", "net", "gov", "edu", "ac"})


def domain_of(page: dict[str, Any]) -> str:
    """The site's name without subdomains or suffix, so that its sister sites share its fold."""
    parts = (urlsplit(page["url"] or "").hostname or page["id"]).split(".")
    return str(parts[-3] if len(parts) > 2 and parts[-2] in _SUFFIXES else parts[max(-2, -len(parts))])


def fold_of(page: dict[str, Any]) -> int:
    return zlib.crc32(domain_of(page).encode()) % FOLDS


def held_out_converter(pages: Iterable[dict[str, Any]]) -> Callable[[bytes, str, str], str]:
    """Gives each of `pages` its final Markdown by the model that never saw its domain."""
    models = {page["body"]: model.load(FOLD_MODELS[fold_of(page)]) for page in pages}

    def convert(body: bytes, url: str, content_type: str) -> str:
        page = read_page(body, url, content_type)
        return to_document(page, choose(page, models[body])).markdown

    return convert
