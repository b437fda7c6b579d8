"""Training the stages in order, so that the network never learns from scores that have seen the answer.

Every stage is asked for by the folds that it must not see. A page's word scores come from a lexicon
that saw neither those folds nor the page's own.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from forage.extraction.html.selection.arrays import Rows
from forage.extraction.html.selection.features import features
from forage.extraction.html.selection.model import Model
from training.examples import Example
from training.linear import LexiconTrainer
from training.neural import fit_network

# One page in this many is shown without its words, as a page in an unknown language will be.
_WORDLESS = 10

Unseen = frozenset[int]


class Trainer:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.lexicon = cache(LexiconTrainer(examples).fit)

    def model(self, unseen: Unseen = frozenset()) -> Model:
        seen = [example for example in self.examples if example.fold not in unseen]
        shown = seen + [replace(one, id=f"{one.id} bare", measures=one.bare) for one in seen if one.bare]
        # Only one member sees the bare pages: members that differ make a better pair.
        network = fit_network(shown, [self._features(one, unseen) for one in shown], (len(shown), len(seen)))
        return Model(self.lexicon(unseen), network)

    def _features(self, example: Example, unseen: Unseen) -> Rows:
        scores = self.lexicon(unseen | {example.fold}).scores(example.measures)
        if zlib.crc32(example.id.encode()) % _WORDLESS == 0:
            scores = replace(scores, text=np.zeros_like(scores.text), known=0.0)
        return features(example.measures, scores)
