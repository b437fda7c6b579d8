"""Ranking the pieces of the pages that were read."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from math import exp, log1p
from typing import Literal, NamedTuple

import numpy as np

from forage.core.patterns import regex
from forage.passages.words import fold
from forage.passages.words import root as word_root
from forage.sitesearch.terms import Rows, Scores, Term, best_by, pairs_of, rarity, strengths, terms_of
from forage.store.site_index import FIELD_BITS, Page, Piece, SiteIndex

# A word counts this much in a piece's own name, in the headings above it, and in its text.
_COLUMNS = (1.3, 0.5, 1.0)
# What a piece gains by the words of its section and its page, and by words that stand together.
_SECTION, _PAGE, _TOGETHER = 0.25, 0.3, 0.15
_BREADTH = 0.3
_HISTORY_WORTH = 0.6
# Among the leaders, a piece gains by opening with the question's words, by naming something in code,
# and by naming what the other leaders name.
_OPENING, _CODE, _AGREED = 1.2, 0.4, 0.4
_OPENING_WORDS = 35
_VOTERS = 20
_IDENTIFIER = regex(r"\b[A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w+)|--[a-z][\w-]+")
CANDIDATES = 60
_HISTORY = regex(
    r"(?i)change-?_?log|changes\b|release|history|whats-?_?new|what.s new|\bnews\b|announcement|relnotes"
    r"|upgrading|migrating|deprecat|obsolete|/blog/"
)
_ABOUT_HISTORY = regex(r"(?i)\d\.\d|\b(?:version|release|changelog|changed|deprecat|upgrad|migrat|new in)")
_stem = lru_cache(maxsize=20_000)(word_root)


class Hit(NamedTuple):
    """`coverage` is the share of the question, by the rarity of its words, that the piece's section holds."""

    page: Page
    piece: Piece
    score: float
    coverage: float = 0.0


@dataclass(frozen=True)
class Matches:
    """The rows that hold any of the terms, in order, and each term's weight and strength in each."""

    rows: Rows
    weights: Scores
    held: Scores

    def spread(self, shift: int) -> tuple[Rows, Scores]:
        """Each row's group, by the high bits of its number, and each term's best strength in each group."""
        groups, group_of = np.unique(self.rows >> shift, return_inverse=True)
        return group_of, np.array([best_by(group_of, held, len(groups)) for held in self.held])


def matches(
    index: SiteIndex, table: Literal["pieces", "leads"], terms: list[Term], columns: tuple[float, ...]
) -> Matches:
    total = index.size(table)
    found: list[tuple[int, Rows, Scores]] = []
    weights = np.zeros(len(terms))
    for at, term in enumerate(terms):
        rows, held = strengths(index.matches(table, term.query, columns), total)
        # A word that the site never uses is no rarer than one that it uses a few times.
        weights[at] = rarity(max(len(rows), 1 + total // 500), total)
        found.append((at, rows, held))
        for query, share in term.others:
            rows, held = strengths(index.matches(table, query, columns), total)
            found.append((at, rows, held * share * min(1.0, rarity(len(rows), total) / weights[at])))
    every = np.unique(np.concatenate([np.zeros(0, np.int64), *(rows for _, rows, _ in found)]))
    matrix = np.zeros((len(terms), len(every)))
    for at, rows, held in found:
        places = np.searchsorted(every, rows)
        matrix[at, places] = np.maximum(matrix[at, places], held)
    return Matches(every, weights, matrix)


def worth(page: Page, question: str, root: str) -> float:
    """Release notes mention everything once, and mostly as it no longer is."""
    is_history = _HISTORY.search(f"/{page.url[len(root) :]} {page.title[:60]}")
    return _HISTORY_WORTH if is_history and not _ABOUT_HISTORY.search(question) else 1.0


def rank(index: SiteIndex, question: str, root: str, within: str = "") -> list[Hit]:
    terms = terms_of(question)
    found = matches(index, "pieces", terms, _COLUMNS)
    if not len(found.rows):
        return []
    weights, whole = found.weights, found.weights.sum()
    scores = weights @ found.held
    section_of, in_section = found.spread(FIELD_BITS)
    page_of, in_page = found.spread(2 * FIELD_BITS)
    scores += _SECTION * (weights @ in_section)[section_of] + _PAGE * (weights @ in_page)[page_of]
    total = index.size("pieces")
    for first, second in pairs_of(question):
        near = index.matches("pieces", f'NEAR("{first}" "{second}", 5)', _COLUMNS)
        exact = index.matches("pieces", f'"{first} {second}"', _COLUMNS)
        for rows in (near, exact):
            together = np.isin(found.rows, [row for row, _ in rows])
            scores[together] += _TOGETHER * rarity(len(rows), total)
    coverage = (weights @ np.minimum(1.0, in_section * 3))[section_of] / whole
    scores *= (weights @ np.minimum(1.0, found.held * 3) / whole) ** _BREADTH
    readings = found.rows >> 2 * FIELD_BITS
    if within:
        scores *= np.isin(readings, index.readings_under(within))

    leaders = [at for at in np.argsort(-scores, kind="stable")[: 4 * CANDIDATES].tolist() if scores[at] > 0]
    pages = index.pages_read_as(set(readings[leaders].tolist()))
    shares = {reading: worth(page, question, root) for reading, page in pages.items()}
    weighed = {at: scores[at] * shares.get(readings[at], 0.0) for at in leaders}
    chosen = sorted((at for at in leaders if weighed[at]), key=lambda at: -weighed[at])[:CANDIDATES]
    pieces = index.pieces(found.rows[chosen].tolist())
    hits = [
        Hit(pages[readings[at]], pieces[found.rows[at]], float(weighed[at]), float(coverage[at]))
        for at in chosen
        if found.rows[at] in pieces
    ]
    return _reconsidered(hits, {_stem(term.word) for term in terms})


def _reconsidered(hits: list[Hit], stems: set[str]) -> list[Hit]:
    named = [set(_IDENTIFIER.findall(hit.piece.body)) for hit in hits]
    says = [(hit.score / hits[0].score) ** 3 * (at < _VOTERS) for at, hit in enumerate(hits)]
    votes: defaultdict[str, float] = defaultdict(float)
    for names, say in zip(named, says, strict=True):
        for name in names:
            votes[name] += say
    weighed = []
    for hit, names, say in zip(hits, named, says, strict=True):
        opening = set(map(_stem, fold(hit.piece.body[:400]).split()[:_OPENING_WORDS]))
        agreed = max((votes[name] - say for name in names), default=0.0)
        gain = _OPENING * len(opening & stems) / len(stems) + _CODE * bool(names) + _AGREED * log1p(agreed)
        weighed.append(hit._replace(score=hit.score * exp(gain)))
    return sorted(weighed, key=lambda hit: -hit.score)
