"""Ranking the pieces of the pages that were read."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from forage.sitesearch.terms import Rows, Scores, Term, best_by, pairs_of, rarity, strengths, terms_of
from forage.store.site_index import FIELD_BITS, Page, Piece, SiteIndex

P = {
    "name": 2.0, "path": 0.5, "section": 0.4, "page": 0.3, "pair": 0.3, "near": 5, "cover": 0.5, "floor": 0.0, "history": 0.6, "title": 0.0
}
CANDIDATES = 100
_HISTORY = re.compile(
    r"(?i)change-?_?log|changes\b|release|history|whats-?_?new|what.s new|\bnews\b|announcement|relnotes"
    r"|upgrading|migrating|deprecat|obsolete|/blog/"
)
_ABOUT_HISTORY = re.compile(
    r"(?i)\d\.\d|\b(?:version|release|changelog|changed|deprecat|upgrad|migrat|new in)"
)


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
    return P["history"] if is_history and not _ABOUT_HISTORY.search(question) else 1.0


def rank(index: SiteIndex, question: str, root: str, within: str = "") -> list[Hit]:
    columns = (P["name"], P["path"], 1.0)
    found = matches(index, "pieces", terms_of(question), columns)
    if not len(found.rows):
        return []
    weights, whole = found.weights, found.weights.sum()
    scores = weights @ (found.held + P["floor"] * (found.held > 0))
    section_of, in_section = found.spread(FIELD_BITS)
    page_of, in_page = found.spread(2 * FIELD_BITS)
    scores += P["section"] * (weights @ in_section)[section_of] + P["page"] * (weights @ in_page)[page_of]
    total = index.size("pieces")
    for first, second in pairs_of(question):
        near = index.matches("pieces", f'NEAR("{first}" "{second}", {P["near"]})', columns)
        exact = index.matches("pieces", f'"{first} {second}"', columns)
        for rows in (near, exact):
            together = np.isin(found.rows, [row for row, _ in rows])
            scores[together] += P["pair"] * 0.25 * rarity(len(rows), total)
    coverage = (weights @ np.minimum(1.0, in_section * 3))[section_of] / whole
    scores *= (weights @ np.minimum(1.0, found.held * 3) / whole) ** P["cover"]
    readings = found.rows >> 2 * FIELD_BITS
    if within:
        scores *= np.isin(readings, index.readings_under(within))

    leaders = [at for at in np.argsort(-scores, kind="stable")[: 4 * CANDIDATES].tolist() if scores[at] > 0]
    pages = index.pages_read_as(set(readings[leaders].tolist()))
    shares = {reading: worth(page, question, root) for reading, page in pages.items()}
    weighed = {at: scores[at] * shares.get(readings[at], 0.0) for at in leaders}
    chosen = sorted((at for at in leaders if weighed[at]), key=lambda at: -weighed[at])[:CANDIDATES]
    pieces = index.pieces(found.rows[chosen].tolist())
    return [
        Hit(pages[readings[at]], pieces[found.rows[at]], float(weighed[at]), float(coverage[at]))
        for at in chosen
        if found.rows[at] in pieces
    ]
