"""Training the stages in order, so that none learns from scores that have seen the answer.

Every stage is asked for by the folds that it must not see. A page's inputs to a later stage come from
earlier stages that saw neither those folds nor the page's own.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.features import WordScores, first_rows, second_rows
from forage.extraction.html.selection.forest import Forest
from forage.extraction.html.selection.model import Lexicon, Model
from training.boosting import SEED, fit_forest
from training.examples import Example
from training.linear import LexiconTrainer

FIRST_TREES, SECOND_TREES = 500, 300
# Blocks lighter than this are sampled, in proportion to their weight.
_LIGHT = 0.02
# One page in this many is shown without its words, as a page in another language will be.
_WORDLESS = 6

Unseen = frozenset[int]


def _sample(example: Example, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    chance = np.minimum(example.weight / _LIGHT, 1)
    rows = np.flatnonzero(random.random(len(chance)) < chance)
    weight = example.weight[rows] / chance[rows]
    # A page with a short reference and much else must not outweigh the others.
    return rows, weight / max(1.0, weight.sum() / 3)


class Trainer:
    def __init__(self, examples: Sequence[Example]) -> None:
        random = np.random.default_rng(SEED)
        self.examples = examples
        self.samples = [_sample(example, random) for example in examples]
        self.lexicons = LexiconTrainer(examples, self.samples)
        self.lexicon = cache(self._lexicon)
        self.word_scores = cache(self._word_scores)
        self.first = cache(self._first)

    def model(self, unseen: Unseen = frozenset()) -> Model:
        def rows_of(example: Example, page: int) -> np.ndarray:
            blind = unseen | {example.fold}
            rows = first_rows(example.measures, self.word_scores(page, blind))
            return second_rows(example.measures, rows, self.first(blind).chance(rows))

        return Model(self.lexicon(unseen), self.first(unseen), self._forest(unseen, rows_of, SECOND_TREES))

    def _lexicon(self, unseen: Unseen) -> Lexicon:
        return self.lexicons.fit(lambda example: example.fold not in unseen)

    def _word_scores(self, page: int, unseen: Unseen) -> WordScores:
        example = self.examples[page]
        scores = self.lexicon(unseen).scores(example.measures)
        wordless = zlib.crc32(example.id.encode()) % _WORDLESS == 0
        return replace(scores, text=np.zeros_like(scores.text)) if wordless else scores

    def _first(self, unseen: Unseen) -> Forest:
        def rows_of(example: Example, page: int) -> np.ndarray:
            return first_rows(example.measures, self.word_scores(page, unseen | {example.fold}))

        return self._forest(unseen, rows_of, FIRST_TREES)

    def _forest(self, unseen: Unseen, rows_of: Callable[[Example, int], np.ndarray], trees: int) -> Forest:
        rows, labels, weights = [], [], []
        for page, (example, (sampled, weight)) in enumerate(zip(self.examples, self.samples, strict=True)):
            if example.fold not in unseen:
                rows.append(rows_of(example, page)[:, sampled].T)
                labels.append(example.label[sampled])
                weights.append(weight)
        return fit_forest(np.concatenate(rows), np.concatenate(labels), np.concatenate(weights), trees)
