"""The two linear models: one over the words in class names, one over the words of the text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.model import Lexicon
from forage.extraction.html.selection.words import name_words, text_words
from training.examples import Example

# A word must be used by this many sites, so that no site's own names are learned.
_SITES_PER_NAME, _SITES_PER_WORD = 4, 6
_NAME_PENALTY, _WORD_PENALTY = 1.0, 0.3


class Bags:
    """Lists of words as rows of a matrix, each row scaled as the lexicon scales it."""

    def __init__(self, numbers: dict[str, int], bags: Iterable[list[str]]) -> None:
        columns: list[int] = []
        starts = [0]
        for bag in bags:
            columns += [numbers.setdefault(word, len(numbers)) for word in bag]
            starts.append(len(columns))
        lengths = np.diff(starts)
        self._parts = (
            np.repeat(np.maximum(lengths, 1) ** -0.5, lengths),
            np.array(columns, np.int32),
            starts,
        )

    def matrix(self, width: int) -> sparse.csr_matrix:
        return sparse.csr_matrix(self._parts, shape=(len(self._parts[2]) - 1, width))


class LexiconTrainer:
    """Holds every page's design matrices, and fits a lexicon to any subset of the pages."""

    def __init__(self, examples: Sequence[Example], samples: Sequence[tuple[np.ndarray, Floats]]) -> None:
        self.examples, self.samples = examples, samples
        self.names: dict[str, int] = {}
        self.words: dict[str, int] = {}
        bags = [
            (
                Bags(self.names, map(name_words, e.measures.box_names)),
                Bags(self.names, (name_words(e.measures.inline_names[row]) for row in rows)),
                Bags(self.words, (text_words(e.measures.texts[row]) for row in rows)),
            )
            for e, (rows, _) in zip(examples, samples, strict=True)
        ]
        self.name_rows, self.word_rows = [], []
        for example, (rows, _), (boxes, inline, text) in zip(examples, samples, bags, strict=True):
            start, end = example.measures.box_start, example.measures.box_end
            inside = (start <= rows[:, None]) & (rows[:, None] < end)
            per_box = boxes.matrix(len(self.names))
            inherited = sparse.csr_matrix(inside) @ per_box
            own = sparse.csr_matrix(inside & (end - start == 1)) @ per_box
            self.name_rows.append(sparse.hstack([inherited, own, inline.matrix(len(self.names))], "csr"))
            self.word_rows.append(text.matrix(len(self.words)))

    def fit(self, chosen: Callable[[Example], bool]) -> Lexicon:
        pages = [number for number, example in enumerate(self.examples) if chosen(example)]
        inherited, own, inline = self._fit(pages, self.name_rows, _SITES_PER_NAME, _NAME_PENALTY).reshape(
            3, -1
        )
        text = self._fit(pages, self.word_rows, _SITES_PER_WORD, _WORD_PENALTY)

        def table(numbers: dict[str, int], weights: Floats) -> dict[str, float]:
            return {word: float(np.float32(weights[n])) for word, n in numbers.items() if weights[n]}

        return Lexicon(
            table(self.names, inherited),
            table(self.names, own),
            table(self.names, inline),
            table(self.words, text),
        )

    def _fit(self, pages: list[int], rows: list[sparse.csr_matrix], sites: int, penalty: float) -> Floats:
        used = defaultdict(set)
        for page in pages:
            used[self.examples[page].domain].update(rows[page].indices.tolist())
        common = sorted(
            n for n, count in Counter(n for site in used.values() for n in site).items() if count >= sites
        )
        design = sparse.vstack([rows[page] for page in pages], "csr")[:, common]
        label = np.concatenate([self.examples[page].label[self.samples[page][0]] for page in pages])
        weight = np.concatenate([self.samples[page][1] for page in pages])

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slopes = parameters[1:]
            margin = design @ slopes + parameters[0]
            error = weight * (expit(margin) - label)
            value = (weight * (np.logaddexp(0, margin) - label * margin)).sum() + penalty / 2 * (
                slopes**2
            ).sum()
            return value, np.concatenate([[error.sum()], design.T @ error + penalty * slopes])

        fitted = minimize(
            loss, np.zeros(len(common) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 40}
        )
        weights = np.zeros(rows[0].shape[1])
        weights[common] = fitted.x[1:]
        return weights
