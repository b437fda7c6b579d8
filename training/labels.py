"""Which blocks are main content, by each corpus's kind of reference. Texts are given as lists of words."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate

import numpy as np

from forage.extraction.html.blocks import Layout
from forage.extraction.html.selection.arrays import Flags, Floats
from training.manuals import Manual

_RUN = 4


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False))


def by_overlap(blocks: list[list[str]], reference: list[list[str]]) -> Floats:
    """The share of each block that is in the reference, which is given line by line."""
    flat = [word for line in reference for word in line]
    runs = Counter(_runs(flat))
    lines = Counter(map(tuple, reference))
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream) + 1)
    hit = np.array([run in runs for run in _runs(stream)] + [False] * _RUN)[: len(stream)]
    for start in np.flatnonzero(hit):
        covered[start : start + _RUN] = 1
    label = np.zeros(len(blocks))
    copies = defaultdict(list)
    start = 0
    for index, block in enumerate(blocks):
        end = start + len(block)
        if block:
            label[index] = 1 if tuple(block) in lines else covered[start:end].mean()
            if len(block) >= 2 * _RUN and label[index] < 0.35:
                label[index] = 0  # A stock phrase in common.
            context = hit[max(0, start - 12) : end + 8].mean()
            if len(block) < _RUN and not covered[start:end].any() and context < 0.15:
                label[index] *= 0.3
            if label[index]:
                copies[tuple(block)].append((-round(context, 1), index))
        start = end
    # Text that the page repeats counts only as often as the reference has it, where it fits best.
    joined = f" {'  '.join(flat)} "
    for words, places in copies.items():
        if len(places) > 1:
            allowed = max(
                1, lines[words] if len(words) < 3 and lines[words] else joined.count(f" {'  '.join(words)} ")
            )
            for _, index in sorted(places)[allowed:]:
                label[index] = 0
    return label


def places_of(piece: list[str], blocks: list[list[str]]) -> list[range]:
    """The blocks that each occurrence of a piece touches."""
    texts = [f"{' '.join(block)} " if block else "" for block in blocks]
    ends, page, wanted = list(accumulate(map(len, texts))), "".join(texts), " ".join(piece)
    places, at = [], page.find(wanted)
    while wanted and at >= 0:
        places.append(range(bisect_right(ends, at), bisect_right(ends, at + len(wanted) - 1) + 1))
        at = page.find(wanted, at + len(wanted))
    return places


def by_pieces(
    blocks: list[list[str]], stay: list[list[str]], go: list[list[str]], guess: Floats
) -> tuple[Floats, Floats, Flags]:
    """Labels from a few marked pieces and a guess at the rest.

    Also gives each block's share of a marked piece, and whether the guess at it can be trusted.
    """
    label, marked = guess.copy(), np.zeros(len(blocks))
    staying = np.zeros(len(blocks), bool)
    for piece in stay:
        places = places_of(piece, blocks)
        if places:
            place = max(places, key=lambda one: (guess[one].mean(), len(blocks[one[0]])))
            label[place], marked[place], staying[place] = 1, 1 / len(place), True
    for piece in go:
        places = places_of(piece, blocks)
        for place in places:
            free = [index for index in place if not staying[index]]
            # Words that clutter shares with a paragraph do not make the paragraph clutter.
            if len(places) > 1:
                free = [index for index in free if guess[index] < 0.5 or len(blocks[index]) < 3 * len(piece)]
            label[free], marked[free] = 0, 1 / (len(place) * len(places))
    if not staying.any():
        return label, marked, np.zeros(len(blocks), bool)
    position, (first, last) = np.arange(len(blocks)), np.flatnonzero(staying)[[0, -1]]
    going = (marked > 0) & ~staying
    start = position[going & (position < first)].max(initial=-1)
    end = position[going & (position > last)].min(initial=len(blocks))
    inside, near = (first <= position) & (position <= last), (start < position) & (position < end)
    # The guess counts where it agrees with the pieces: content among or beside them, clutter away from them.
    trusted = np.where(guess > 0.5, near, ~inside & ~(near & (abs(position - first) < 6)))
    if guess[staying].mean() < 0.5:
        trusted &= ~near
    return label, marked, trusted


def by_markup(layout: Layout, manual: Manual) -> Floats:
    label = np.zeros(len(layout.blocks))
    for selector, value in ((manual.main, 1), (manual.clutter, 0)):
        for box in layout.boxes if selector else ():
            if box.element.matches(selector):
                label[box.start : box.end] = value
    return label
