"""A question as weighted searches of a full-text index."""

from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from forage.passages.indexing import index_query
from forage.passages.question import CAMEL_HUMP, key_words, words_of
from forage.passages.stop_words import STOP_WORDS
from forage.passages.words import root
from forage.sitesearch.thesaurus import related

Rows = NDArray[np.int64]
Scores = NDArray[np.float64]
_MOST_WORDS = 24
_SYNONYM = 0.5
_KIN = 0.7
# What FTS5's BM25 gives a word that a short text repeats without end, before its rarity.
_SATURATED = 2.2


@dataclass(frozen=True)
class Term:
    """One word of the question. `others` are searches that may stand in for it, each for a share."""

    word: str
    query: str
    others: tuple[tuple[str, float], ...] = ()


def terms_of(question: str) -> list[Term]:
    words = key_words(question)[:_MOST_WORDS]
    others: dict[str, list[tuple[str, float]]] = {word: [] for word in words}
    for first, second in pairwise(words_of(question)):
        if (first + second).isascii() and len(first + second) > 4:
            # "full screen", "log in".
            for word in (word for word in (first, second) if word in others):
                others[word].append((f'"{first}{second}"', 1.0))
                others[word] += [(f'"{other}"', _SYNONYM) for other in related(f"{first} {second}")]
    terms = []
    for word in words:
        if not word.isascii():
            terms.append(Term(word, index_query(word)))
            continue
        others[word] += [(f'"{other}"', _SYNONYM) for other in related(word)]
        if word.isalpha() and len(root(word)) >= 5:
            others[word].append((f'"{root(word)}"*', _KIN))
        terms.append(Term(word, f'"{word}"', tuple(others[word])))
    return terms


def pairs_of(question: str) -> list[tuple[str, str]]:
    """The key words that follow one another."""
    words = [word for word in words_of(CAMEL_HUMP.sub(" ", question)) if word not in STOP_WORDS]
    return [pair for pair in pairwise(words[:_MOST_WORDS]) if "".join(pair).isascii() and pair[0] != pair[1]]


def rarity(holders: int, total: int) -> float:
    return log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))


def strengths(matches: list[tuple[int, float]], total: int) -> tuple[Rows, Scores]:
    """How strongly each row holds a word, from 0 to 1: FTS5's score without the word's rarity."""
    table = np.array(matches, dtype="i8,f8")
    rows, scores = table["f0"], table["f1"]
    theirs = max(1e-6, log(max(total - len(matches) + 0.5, 0.5) / (len(matches) + 0.5)))
    return rows, np.minimum(scores / (theirs * _SATURATED), 1.0)


def best_by(groups: Rows, values: Scores, size: int) -> Scores:
    best = np.zeros(size)
    np.maximum.at(best, groups, values)
    return best
