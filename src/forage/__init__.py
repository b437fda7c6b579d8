"""Web search and page reading for coding agents.

The names in `__all__` are the whole Python API; every module under `forage` is internal.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forage.blocking import fetch, search
    from forage.client import Client
    from forage.core import Document, ForageError, Passage
    from forage.extraction.formats import extract
    from forage.passages import focus
    from forage.service.fetching import Page
    from forage.service.reading import Excerpt
    from forage.service.search_results import SearchResult

__all__ = [
    "Client",
    "Document",
    "Excerpt",
    "ForageError",
    "Page",
    "Passage",
    "SearchResult",
    "extract",
    "fetch",
    "focus",
    "search",
]

# Loaded on first use: every command imports this package, and most need little of it.
_HOMES = {
    "Client": "client",
    "Document": "core",
    "Excerpt": "service.reading",
    "ForageError": "core",
    "Page": "service.fetching",
    "Passage": "core",
    "SearchResult": "service.search_results",
    "extract": "extraction.formats",
    "fetch": "blocking",
    "focus": "passages",
    "search": "blocking",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'forage' has no attribute {name!r}")
    return getattr(importlib.import_module(f"forage.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
