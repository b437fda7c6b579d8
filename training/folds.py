"""Cross-validation grouped by domain: which fold a page is in, and reading it with that fold's model."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from forage.extraction import html
from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection import model
from forage.extraction.html.selection.choosing import choose
from forage.markdown.prints import Template

FOLDS = 5
CACHE = Path(__file__).resolve().parents[1] / ".cache"
FOLD_MODELS = [CACHE / f"folds/{fold}.npz" for fold in range(FOLDS)]
_STAMP = CACHE / "folds/source"
_SUFFIXES = frozenset({"co", "com", "org", "net", "gov", "edu", "ac"})


def domain_of(page: dict[str, Any]) -> str:
    """The site's name without subdomains or suffix, so that its sister sites share its fold."""
    parts = (urlsplit(page["url"] or "").hostname or page["id"]).split(".")
    return str(parts[-3] if len(parts) > 2 and parts[-2] in _SUFFIXES else parts[max(-2, -len(parts))])


def fold_of(page: dict[str, Any]) -> int:
    return zlib.crc32(domain_of(page).encode()) % FOLDS


def source_hash() -> str:
    """Of all the code that decides what a model sees and learns."""
    folders = (Path(html.__file__).parent, Path(__file__).parent)
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


def stamp_folds(source: str) -> None:
    _STAMP.parent.mkdir(parents=True, exist_ok=True)
    _STAMP.write_text(source)


def folds_are_current() -> bool:
    return all(path.exists() for path in (*FOLD_MODELS, _STAMP)) and _STAMP.read_text() == source_hash()


def held_out_converter(pages: Iterable[dict[str, Any]]) -> Callable[..., str]:
    """Gives each of `pages` its final Markdown by the model that never saw its domain."""
    models = {page["body"]: model.load(FOLD_MODELS[fold_of(page)]) for page in pages}

    def convert(body: bytes, url: str, content_type: str, template: Template = ()) -> str:
        page = read_page(body, url, content_type)
        return to_document(page, choose(page, models[body], template)).markdown

    return convert
