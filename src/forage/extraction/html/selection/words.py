"""Cutting many texts into words at once, with array operations. A word is known by a hash of its opening."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forage.extraction.html.selection.arrays import Ints

Keys = NDArray[np.uint32]

# Classes of character. From DIGIT up they run together into words; a SIGN or a WIDE one is a word alone.
OTHER, STOP, COMMA, SIGN, WIDE, DIGIT, CAPITAL, SMALL = range(8)
# Endings are cut off, so that one entry serves a word's inflections and its cousins in other languages.
_STEM = 7
_PLACES = np.arange(_STEM)[:, None]
_FACTORS = np.cumprod(np.full((_STEM, 1), 0x9E3779B1, np.uint32), axis=0, dtype=np.uint32)
_WORDS_AT_ONCE = 8192  # Each takes over 100 bytes while it is hashed.
_CASED = 0x530  # The end of Cyrillic.


def _tables() -> tuple[NDArray[np.uint8], Keys]:
    classes, folded = np.zeros(1 << 16, np.uint8), np.arange(1 << 16, dtype=np.uint32)
    cased = list(map(chr, range(_CASED)))
    classes[:_CASED] = [CAPITAL if one.isupper() else SMALL if one.isalpha() else OTHER for one in cased]
    folded[:_CASED] = [ord(one.lower()[0]) for one in cased]
    classes[_CASED:0x2000] = SMALL
    classes[0x3040:0xD7B0] = WIDE
    classes[ord("0") : ord("9") + 1], folded[ord("0") : ord("9") + 1] = DIGIT, ord("0")
    for kind, characters in ((STOP, ".!?。！？।؟"), (COMMA, ",;，、；،"), (SIGN, "$€£¥₽₹©%|»›→>@:：/…")):
        classes[list(map(ord, characters))] = kind
    return classes, folded


_CLASSES, _FOLDED = _tables()


@dataclass
class Words:
    """Word `w` has `length[w]` characters and is number `place[w]` of text `owner[w]`.

    `count` is the number of words in each text, and `classes` the class of every character, where
    text `t` ends before `ends[t]`.
    """

    key: Keys
    length: Ints
    owner: Ints
    place: Ints
    count: Ints
    classes: NDArray[np.uint8]
    ends: Ints

    def pairs(self) -> Keys:
        """For each word, a key for it together with the next."""
        pairs: Keys = self.key * np.uint32(0x85EBCA6B)
        pairs[:-1] += self.key[1:] * (self.place[1:] > 0)
        return pairs


def cut(texts: list[str], *, names: bool = False) -> Words:
    """With `names`, the texts are class names: `relatedPosts2` is the words "related" and "posts"."""
    joined = f" {' '.join(texts)}{' ' * _STEM}"
    points = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    classes = _CLASSES.take(points, mode="clip")
    runs = classes > DIGIT if names else classes >= DIGIT
    inside = runs if names else classes >= SIGN
    joins = runs[1:] & runs[:-1]
    if names:
        joins &= classes[1:] >= classes[:-1]
    start = np.flatnonzero(inside[1:] > joins) + 1
    length = np.flatnonzero(inside[:-1] > joins) + 1 - start
    ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
    after = start.searchsorted(ends)
    count = after.copy()
    count[1:] -= after[:-1]
    owner = np.arange(len(texts)).repeat(count)
    place = np.arange(len(start)) - (after - count)[owner]
    return Words(_keys(points, start, length), length, owner, place, count, classes, ends)


def _keys(points: Keys, start: Ints, length: Ints) -> Keys:
    keys = np.empty(len(start), np.uint32)
    for first in range(0, len(start), _WORDS_AT_ONCE):
        some = slice(first, first + _WORDS_AT_ONCE)
        letters = _FOLDED.take(points.take(start[some] + _PLACES), mode="clip")
        letters *= length[some] > _PLACES
        letters *= _FACTORS
        letters.sum(axis=0, dtype=np.uint32, out=keys[some])
    return keys


def look_up(known: Keys, keys: Keys) -> Ints:
    """Where each key stands in `known`, which is sorted; `len(known)` for one that is not there."""
    found = known.searchsorted(keys)
    found[known.take(found, mode="clip") != keys] = len(known)
    return found
