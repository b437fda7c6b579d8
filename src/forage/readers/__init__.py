"""One file or package per kind of address. Each exposes `READER`."""

from functools import cache

from forage.config.sections import ENABLED
from forage.core import Reader, Setting
from forage.core.discovery import declared, ids_in
from forage.core.settings import Value


@cache
def ids() -> tuple[str, ...]:
    # These two are not chosen by address: the page is the default, and remote readers follow its failure.
    return ids_in(__name__, skip=("page", "remote"))


def load(id: str) -> Reader:
    reader: Reader = declared(__name__, id, "READER")
    return reader


def catalog() -> dict[str, Reader]:
    return {id: load(id) for id in ids()}


def settings(id: str) -> tuple[Setting[Value], ...]:
    return (ENABLED, *load(id).settings)
