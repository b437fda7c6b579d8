"""What sites publish about their own pages. One file for each kind, which exposes `INDEX`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from forage.core.discovery import declared, ids_in


class Front(NamedTuple):
    """A site's first page, the folder that bounds the site, and the sitemaps that `robots.txt` names."""

    url: str
    source: str
    root: str
    sitemaps: Sequence[str] = ()


class Lead(NamedTuple):
    """What is said of a page: `text` of one part, a `bag` of all its words, a `symbol` it defines."""

    url: str
    text: str = ""
    symbol: str = ""
    bag: str = ""


class Further(NamedTuple):
    """Another file of the same index. One with an `initial` holds only the names that begin with it."""

    url: str
    initial: str = ""


@dataclass(frozen=True)
class Index:
    """`locate` gives the addresses to try, in turn, and none for a site of another kind.

    `parse` is pure, is given each file with its address and the first page, and indexes required fields
    directly. An index with `full_text` tells which page has a word. A `general` one may be on any site, and
    is looked for only when the site's generator gave none.
    """

    label: str
    locate: Callable[[Front], Sequence[str]]
    parse: Callable[[bytes, str, Front], Iterable[Lead | Further]]
    full_text: bool = False
    general: bool = False


@cache
def catalog() -> dict[str, Index]:
    return {id: declared(__name__, id, "INDEX") for id in ids_in(__name__)}
