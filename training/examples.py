"""Pages as training examples: each block labelled by its overlap with the reference text."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from forage.core.errors import ForageError
from forage.extraction.html.page import read_page
from forage.extraction.html.selection.arrays import Floats
from forage.extraction.html.selection.measures import Measures, measure
from training.folds import domain_of, fold_of

_RUN = 4


@dataclass
class Example:
    """`label` is the share of each block that is in the reference; `weight` its sway on the page's F1."""

    id: str
    domain: str
    fold: int
    measures: Measures
    label: Floats
    weight: Floats


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False))


def label_blocks(blocks: list[list[str]], reference: list[list[str]]) -> Floats:
    """Both are given as words: the page's by block, the reference's by line."""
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


def make_example(page: dict[str, Any], scorer: ModuleType) -> Example | None:
    """None for a page that teaches nothing: refused, empty, or with a reference that is not on it."""
    try:
        read = read_page(page["body"], page["url"], scorer.UTF8_HTML)
    except ForageError:
        return None
    reference = [words for line in (page["main_content"] or "").splitlines() if (words := scorer.words(line))]
    blocks = [scorer.words(block.text) for block in read.layout.blocks]
    wanted = sum(map(len, reference))
    if len(blocks) < 2 or not wanted:
        return None
    label = label_blocks(blocks, reference)
    lengths = np.array([len(block) for block in blocks], np.float64)
    if (label * lengths).sum() < 0.4 * wanted:
        return None
    weight = np.minimum((lengths + 1) / max(wanted, 200), 0.15)
    return Example(page["id"], domain_of(page), fold_of(page), measure(read), label, weight)
