"""The learned judge of blocks: two linear models over words, then two forests.

`model.npz` holds plain arrays, trained on WCXB 1.0 by Murrough Foley (CC BY 4.0); `training/` rebuilds it.
"""

from dataclasses import dataclass, fields
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np

from forage.extraction.html.selection.features import FOREIGN, WordScores, first_rows, second_rows
from forage.extraction.html.selection.forest import Forest
from forage.extraction.html.selection.measures import Floats, Measures, name_words, text_words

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
        boxes = {}
        for names in set(measures.box_names):
            words = name_words(names)
            boxes[names] = (_score(self.inherited, words), _score(self.own, words))
        inline = {names: _score(self.inline, name_words(names)) for names in set(measures.inline_names)}
        per_box = np.array([boxes[names] for names in measures.box_names]).T
        return WordScores(
            per_box[0],
            per_box[1],
            np.array([inline[names] for names in measures.inline_names]),
            self._text(measures),
        )

    def _text(self, measures: Measures) -> Floats:
        longest = np.argsort(-measures.size, kind="stable")[:20]
        sample = [word for index in longest for word in text_words(measures.texts[index])]
        if sum(word in self.text for word in sample) <= FOREIGN * len(sample):
            return np.zeros(len(measures.texts))
        return np.array([_score(self.text, text_words(text)) for text in measures.texts])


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
