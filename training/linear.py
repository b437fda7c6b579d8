"""Fitting the two linear models: one over the words in class names, one over the words of the text."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from forage.extraction.html.selection import lexicon
from forage.extraction.html.selection.arrays import Floats, Rows
from forage.extraction.html.selection.lexicon import Lexicon
from forage.extraction.html.selection.words import Keys, Words, look_up
from training.examples import Example

# A word must be used by this many sites, so that no site's own names are learned.
_SITES_PER_NAME, _SITES_PER_WORD = 4, 6
_NAME_PENALTY, _WORD_PENALTY = 1.0, 0.3
_ROUNDS = 20


def _bags(words: Words, known: Keys, shares: Floats, weighed: np.ndarray | slice) -> sparse.csr_matrix:
    """One row a text and one column a known word."""
    place = (words.owner[weighed], look_up(known, words.key[weighed]))
    bags = sparse.csr_matrix((shares, place), (len(words.count), len(known) + 1), np.float32)
    bags.eliminate_zeros()
    return bags[:, :-1]


def _name_rows(example: Example, known: Keys) -> sparse.csr_matrix:
    boxes, rows = example.measures.boxes, example.rows
    bags = _bags(boxes.names, known, lexicon.name_shares(boxes.names), slice(None))
    inside = (boxes.start <= rows[:, None]) & (rows[:, None] < boxes.end)
    places = (boxes.large, ~boxes.large, boxes.end - boxes.start == 1)
    per_box = bags[boxes.box_name]
    tables = [sparse.csr_matrix(inside & place) @ per_box for place in places]
    return sparse.hstack([*tables, bags[boxes.inline_name[rows]]], "csr")


def _text_rows(example: Example, known: Keys) -> sparse.csr_matrix:
    words = example.measures.text.words
    weighed, shares = lexicon.text_shares(words)
    return sparse.hstack([_bags(words, known, share, weighed)[example.rows] for share in shares], "csr")


class _Regression:
    """Holds every page's rows, and fits weights to any subset of the pages."""

    def __init__(
        self,
        examples: Sequence[Example],
        words_of: Callable[[Example], Words],
        rows_of: Callable[[Example, Keys], sparse.csr_matrix],
        sites: int,
        penalty: float,
    ) -> None:
        self._sites, self._penalty = sites, penalty
        by_site = defaultdict(list)
        for example in examples:
            by_site[example.domain].append(words_of(example).key)
        used = np.concatenate([np.unique(np.concatenate(keys)) for keys in by_site.values()])
        keys, counts = np.unique(used, return_counts=True)
        self._keys = keys[counts >= sites]
        self._design = sparse.vstack([rows_of(example, self._keys) for example in examples], "csr")
        self._label = np.concatenate([example.label[example.rows] for example in examples])
        self._weight = np.concatenate([example.row_weight for example in examples])
        self._fold = np.concatenate([np.full(len(example.rows), example.fold) for example in examples])
        number = {domain: number for number, domain in enumerate(by_site)}
        site = np.concatenate([np.full(len(example.rows), number[example.domain]) for example in examples])
        rows_of_site = sparse.csr_matrix((np.ones(len(site), np.float32), (site, np.arange(len(site)))))
        self._used = (rows_of_site @ self._design) > 0
        self._site_fold = np.zeros(len(number), int)
        self._site_fold[site] = self._fold

    def fit(self, unseen: frozenset[int]) -> tuple[Keys, Rows]:
        seen = ~np.isin(self._fold, list(unseen))
        common = self._used[~np.isin(self._site_fold, list(unseen))].getnnz(axis=0) >= self._sites
        design, label, weight = self._design[seen][:, common], self._label[seen], self._weight[seen]
        # Scaling each word by its curvature lets rare and common ones settle in the same few rounds.
        scale = (0.1 * (design.multiply(design).T @ weight) + self._penalty) ** -0.5
        bias_scale = (0.1 * weight.sum()) ** -0.5

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slopes = parameters[1:] * scale
            margin = design @ slopes.astype(np.float32) + parameters[0] * bias_scale
            chance = expit(margin)
            error = weight * (chance - label)
            losses = (1 - label) * margin - np.log(chance + 1e-30)
            gradient = (design.T @ error.astype(np.float32) + self._penalty * slopes) * scale
            value = (weight * losses).sum() + self._penalty / 2 * (slopes**2).sum()
            return value, np.concatenate([[error.sum() * bias_scale], gradient])

        start = np.zeros(len(scale) + 1)
        fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ROUNDS})
        weights = np.zeros(len(common), np.float32)
        weights[common] = fitted.x[1:] * scale
        tables = weights.reshape(-1, len(self._keys))
        learned = tables.any(axis=0)
        return self._keys[learned], np.pad(tables[:, learned], ((0, 0), (0, 1)))


class LexiconTrainer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._names = _Regression(
            examples, lambda one: one.measures.boxes.names, _name_rows, _SITES_PER_NAME, _NAME_PENALTY
        )
        self._text = _Regression(
            examples, lambda one: one.measures.text.words, _text_rows, _SITES_PER_WORD, _WORD_PENALTY
        )

    def fit(self, unseen: frozenset[int]) -> Lexicon:
        return Lexicon(*self._names.fit(unseen), *self._text.fit(unseen))
