"""The linear models: what the words in class names and in the text say about a block."""

from dataclasses import dataclass

import numpy as np

from forage.extraction.html.selection.arrays import Flags, Floats, Rows
from forage.extraction.html.selection.measures import Measures
from forage.extraction.html.selection.words import Keys, Words, look_up

# A name has a weight for each place where it can stand, and a word one more for opening its block.
ON_LARGE, ON_SMALL, ON_OWN, INLINE = range(4)
ANYWHERE, OPENING = range(2)
_OPENING_WORDS = 2
_FIRST_WORDS, _LAST_WORDS = 16, 5


@dataclass
class WordScores:
    """`box_inherited` counts for all that a box holds, and `box_own` for one that holds a single block.

    `known` is the share of the page's words that the model has met.
    """

    box_inherited: Floats
    box_own: Floats
    inline: Floats
    text: Floats
    known: float


def name_shares(names: Words) -> Floats:
    """How much each word counts in its list of names."""
    shares: Floats = 1 / np.sqrt(names.count[names.owner])
    return shares


def text_shares(words: Words) -> tuple[Flags, Floats]:
    """Which words are weighed, and how much each of those counts in each table."""
    count = words.count[words.owner]
    weighed = (words.place < _FIRST_WORDS) | (words.place >= count - _LAST_WORDS)
    share = 1 / np.sqrt(np.minimum(count[weighed], _FIRST_WORDS + _LAST_WORDS))
    return weighed, np.array([share, 0.5 * (words.place[weighed] < _OPENING_WORDS)])


@dataclass(frozen=True)
class Lexicon:
    """The keys are sorted. The weights have a column for each, and one of zeros for every other word."""

    name_keys: Keys
    name_weights: Rows
    text_keys: Keys
    text_weights: Rows

    def scores(self, measures: Measures) -> WordScores:
        boxes, words = measures.boxes, measures.text.words
        names = boxes.names
        weights = self.name_weights.take(look_up(self.name_keys, names.key), axis=1) * name_shares(names)
        named = [np.bincount(names.owner, row, len(names.count)) for row in weights]
        weighed, shares = text_shares(words)
        found = look_up(self.text_keys, words.key[weighed])
        per_word = (self.text_weights.take(found, axis=1) * shares).sum(axis=0)
        return WordScores(
            np.where(boxes.large, named[ON_LARGE][boxes.box_name], named[ON_SMALL][boxes.box_name]),
            named[ON_OWN][boxes.box_name] * (boxes.end - boxes.start == 1),
            named[INLINE][boxes.inline_name],
            np.bincount(words.owner[weighed], per_word, len(words.count)).astype(np.float64),
            np.count_nonzero(found < len(self.text_keys)) / (len(found) + 1),
        )
