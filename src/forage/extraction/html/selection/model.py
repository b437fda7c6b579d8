"""The learned judge of blocks: two linear models over words, then two forests.

`model.npz` holds plain arrays, trained on WCXB 1.0 by Murrough Foley (CC BY 4.0); `training/` rebuilds it.
"""

from dataclasses import dataclass, fields
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np

from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.features import FOREIGN, WordScores, first_rows, second_rows
from forage.extraction.html.selection.forest import Forest
from forage.extraction.html.selection.measures import Measures
from forage.extraction.html.selection.words import LONGEST_NAMES, text_words, words_of_name

PATH = Path(__file__).with_name("model.npz")
FORMAT = 1


def _score(weights: dict[str, float], words: list[str]) -> float:
    return float(sum(map(weights.get, words, repeat(0.0))) / len(words) ** 0.5) if words else 0.0


@dataclass(frozen=True)
class Lexicon:
    inherited: dict[str, float]
    own: dict[str, float]
    inline: dict[str, float]
    text: dict[str, float]

    def scores(self, measures: Measures) -> WordScores:
        kinds = {names: row for row, names in enumerate({*measures.box_names, *measures.inline_names})}
        # Pages use each class name in many combinations, so every name is weighed only once.
        split = [names[:LONGEST_NAMES].split() for names in kinds]
        numbers: dict[str, int] = {}
        used = [numbers.setdefault(name, len(numbers)) for names in split for name in names]
        weights = np.array(list(map(self._weigh, numbers))).reshape(-1, 4)[used].T
        owner = np.repeat(np.arange(len(split)), list(map(len, split)))
        count, *sums = (np.bincount(owner, column, len(split)) for column in weights)
        inherited, own, inline = np.array(sums) / np.sqrt(np.maximum(count, 1))
        boxes = [kinds[names] for names in measures.box_names]
        blocks = [kinds[names] for names in measures.inline_names]
        return WordScores(inherited[boxes], own[boxes], inline[blocks], self._text(measures))

    def _weigh(self, name: str) -> tuple[float, float, float, float]:
        """How many words a class name has, and their weight in each of the three tables."""
        inherited = own = inline = 0.0
        words = words_of_name(name)
        for word in words:
            inherited += self.inherited.get(word, 0.0)
            own += self.own.get(word, 0.0)
            inline += self.inline.get(word, 0.0)
        return len(words), inherited, own, inline

    def _text(self, measures: Measures) -> Floats:
        longest = np.argsort(-measures.size, kind="stable")[:20]
        sample = [word for index in longest for word in text_words(measures.texts[index])]
        if sum(word in self.text for word in sample) <= FOREIGN * len(sample):
            return np.zeros(len(measures.texts))
        scores = {text: _score(self.text, text_words(text)) for text in set(measures.texts)}
        return np.array([scores[text] for text in measures.texts])


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    first: Forest
    second: Forest

    def chances(self, measures: Measures) -> Floats:
        """For each block, the chance that it is main content."""
        rows = first_rows(measures, self.lexicon.scores(measures))
        return self.second.chance(second_rows(measures, rows, self.first.chance(rows)))

    def save(self, path: Path) -> None:
        arrays = {"format": np.array(FORMAT)}
        for name, weights in vars(self.lexicon).items():
            arrays[f"{name}_words"] = np.frombuffer("\n".join(weights).encode(), np.uint8)
            arrays[f"{name}_weights"] = np.array(list(weights.values()), np.float32)
        for stage, forest in (("first", self.first), ("second", self.second)):
            arrays |= {f"{stage}_{name}": array for name, array in vars(forest).items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load(path: Path = PATH) -> Model:
    with np.load(path, allow_pickle=False) as arrays:
        if arrays["format"] != FORMAT:
            raise ValueError(f"{path} is in another format; rebuild it with `python -m training`.")
        tables = (
            zip(
                arrays[f"{f.name}_words"].tobytes().decode().split("\n"),
                arrays[f"{f.name}_weights"].tolist(),
                strict=True,
            )
            for f in fields(Lexicon)
        )
        forests = (
            Forest(*(arrays[f"{stage}_{f.name}"] for f in fields(Forest))) for stage in ("first", "second")
        )
        return Model(Lexicon(*map(dict, tables)), *forests)
