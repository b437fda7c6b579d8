"""Choosing the unread pages that are likeliest to hold an answer."""

from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from forage.core.patterns import regex
from forage.passages.indexing import index_text
from forage.passages.words import root as stem
from forage.sitesearch import symbols
from forage.sitesearch.ranking import Hit, matches, worth
from forage.sitesearch.terms import Term, best_by, rarity, terms_of
from forage.store.site_index import PAGE_BITS, Page, SiteIndex

# Beside the best thing said of a page: each word wherever it is said, on the page, or in its address.
_ANYWHERE, _ON_PAGE, _IN_PATH = 0.7, 0.7, 0.4
# What is said of the page that led to it, how well that page answers, and how much is said at all.
_INHERITED, _NEARBY, _RENOWN = 0.25, 0.3, 0.1
_CONTENTS = regex(
    r"(?i)(?:book|keyword|the|doc|name|api|general|function|concept)[-_]?index|[a-z][-_]index\b|modindex"
    r"|(?:^|/)(?:ix01|contents|toc|sitemap|docs|doclist|pages|modules"
    r"|directives|quickreference|reference|api|manual|documentation|guides?)(?:\.\w+|/)?$"
)
_PATH_WORD = regex(r"[^/.]+")


def contents_pages(pages: Sequence[Page], root: str) -> list[Page]:
    """Those that may list the others: a book's index, a table of contents. The indexes come first."""
    near = (page for page in pages if page.state == "unread" and page.depth <= 2 and "?" not in page.url)
    found = [page for page in near if _CONTENTS.search(page.url[len(root) :])]
    return sorted(found, key=lambda page: ("index" not in page.url[len(root) :], page.depth, len(page.url)))


def named_after(pages: Sequence[Page], symbol: str, root: str) -> list[Page]:
    """Those whose file has the name of the symbol or of its module or class, the fullest match first."""
    wanted = [segment.lower() for segment in symbols.segments(symbol)]
    fits = {}
    for page in pages:
        path = _PATH_WORD.findall(unquote(page.key[len(root) :]).lower())
        if path and (path[-1:] == wanted[-2:-1] or path[-len(wanted) :] == wanted):
            fits[page] = -len(set(wanted).intersection(path)), page.depth, len(path)
    return sorted(fits, key=fits.__getitem__)


def promise(
    index: SiteIndex, pages: Sequence[Page], question: str, root: str, hits: Sequence[Hit]
) -> dict[str, float]:
    """By key, what is said of each page, and of the page that led to it."""
    size = max(page.row for page in pages) + 1
    terms = terms_of(question)
    labels = matches(index, "leads", [_in("label", term) for term in terms], (1.0, 0.0))
    page_of = np.minimum(labels.rows & (1 << PAGE_BITS) - 1, size - 1)
    scores = best_by(page_of, labels.weights @ labels.held, size)
    paths = {page.row: f" {index_text(unquote(page.url[len(root) :]))}" for page in pages}
    for term, weight, held in zip(terms, labels.weights, labels.held, strict=True):
        scores += _ANYWHERE * weight * best_by(page_of, held, size)
        scores[[row for row, path in paths.items() if f" {stem(term.word)}" in path]] += _IN_PATH * weight
        scores += _ON_PAGE * _in_bags(index, term, size)
    own = {page.key: float(scores[page.row]) for page in pages}
    best = max(own.values()) or 1.0
    shown = {hit.page.key: best * hit.score / hits[0].score for hit in reversed(hits)}
    mentions = index.mentions()
    return {
        page.key: worth(page, question, root)
        * (
            own[page.key]
            + (page.depth > 1) * (_INHERITED * own.get(page.parent, 0) + _NEARBY * shown.get(page.parent, 0))
            + _RENOWN * float(np.log1p(mentions.get(page.row, 0)))
            + 0.1 / (1 + page.depth)
        )
        for page in pages
    }


def _in(column: str, term: Term) -> Term:
    others = tuple((f"{column}: ({query})", share) for query, share in term.others)
    return Term(term.word, f"{column}: ({term.query})", others)


def _in_bags(index: SiteIndex, term: Term, size: int) -> np.ndarray:
    """A bag holds stems already, and says only whether the page has the word."""
    scores = np.zeros(size)
    stemmed = f'{term.query} OR "{_porter(term.word)}"' if term.word.isascii() else term.query
    for query, share in ((stemmed, 1.0), *term.others):
        rows = [row & (1 << PAGE_BITS) - 1 for row, _ in index.matches("leads", f"bag: ({query})", (0, 1))]
        rows = [row for row in rows if row < size]
        scores[rows] = np.maximum(scores[rows], share * rarity(len(rows), size))
    return scores


def _porter(word: str) -> str:
    from snowballstemmer.porter_stemmer import PorterStemmer  # type: ignore[import-untyped]

    return str(PorterStemmer().stemWord(word))
