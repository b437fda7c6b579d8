"""Going straight to the entry of a symbol."""

from typing import NamedTuple

from forage.passages.words import fold
from forage.sitesearch import symbols
from forage.sitesearch.ranking import worth
from forage.store.site_index import FIELD_BITS, Page, SiteIndex

SURE = 0.7
_FIT = 0.45


class Entry(NamedTuple):
    """It is at `anchor` when the site's index gave it, and otherwise begins at the piece with this `span`."""

    page: Page
    fit: float
    span: str = ""
    anchor: str = ""


def symbol_in(question: str) -> str:
    """The question, if it is one name."""
    words = question.split("(")[0].split()
    return symbols.bare(question) if len(words) == 1 else ""


def pages_titled(index: SiteIndex, question: str, within: str = "") -> list[Entry]:
    readings = (name.number >> 2 * FIELD_BITS for name in index.names(fold(question)) if not name.name)
    return [
        Entry(page, SURE) for page in index.pages_read_as(readings).values() if page.url.startswith(within)
    ]


def entries_for(index: SiteIndex, symbol: str, root: str, within: str = "") -> list[Entry]:
    """The best first. Their pages may be unread."""
    leaf, found = symbols.leaf(symbol), []
    pages: dict[str, Page | None] = {}
    for listed in index.symbols(leaf):
        # The site's own index outranks what a page's headings seem to say.
        if (fit := 1.1 * symbols.agreement(symbol, listed.name, fold(listed.key[len(root) :]))) >= _FIT:
            page = pages[listed.key] = pages.get(listed.key) or index.page(listed.key)
            if page and page.state != "skipped":
                found.append(Entry(page, fit, anchor=listed.anchor))
    names = [name for name in index.names(leaf) if name.name]
    read = index.pages_read_as({name.number >> 2 * FIELD_BITS for name in names})
    pieces = index.pieces({name.number for name in names})
    for name in names:
        page, piece = read.get(name.number >> 2 * FIELD_BITS), pieces.get(name.number)
        if page and piece:
            around = fold(f"{page.url[len(root) :]} {piece.path}")
            fit = symbols.agreement(symbol, name.name, around) * name.strength
            # Of equals, the one that says most: a list of names repeats each with a line at best.
            found.append(Entry(page, fit * (0.95 + 0.05 * min(1.0, len(piece.body) / 300)), piece.span))
    weighed = (entry._replace(fit=entry.fit * worth(entry.page, "", root)) for entry in found)
    kept = (entry for entry in weighed if entry.fit >= _FIT and entry.page.url.startswith(within))
    return sorted(kept, key=lambda entry: -entry.fit)
