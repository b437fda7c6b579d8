"""The inputs of the two forests. Training and reading both build them here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forage.extraction.html.selection.arrays import Floats, running, shifted
from forage.extraction.html.selection.measures import Measures

# Below this share of known words the page is in another language, and its words are ignored.
FOREIGN = 0.6


@dataclass
class WordScores:
    """What the linear models make of a page. A box's names count for itself and for all that it holds."""

    box_inherited: Floats
    box_own: Floats
    inline: Floats
    text: Floats


def name_score(measures: Measures, scores: WordScores) -> Floats:
    own = np.bincount(measures.box_group, scores.box_own) * (measures.group_end - measures.group_start == 1)
    total: Floats = measures.inherited(scores.box_inherited) + own[measures.around[0]] + scores.inline
    return total


def _means(measures: Measures, values: Floats, weights: Floats) -> Floats:
    """The weighted mean of `values` in each group around each block."""
    sums = running(np.array([values * weights, weights]))
    held = sums[:, measures.group_end] - sums[:, measures.group_start]
    means: Floats = (held[0] / held[1])[measures.around[1:]]
    return means


def first_rows(measures: Measures, scores: WordScores) -> NDArray[np.float32]:
    names, text = name_score(measures, scores), scores.text
    size = measures.size
    per_group = np.bincount(measures.box_group, scores.box_inherited)
    weights = np.sqrt(size)
    columns: list[ArrayLike] = [
        measures.rows,
        [
            names,
            names - (names * size).sum() / size.sum(),
            names - names[size >= min(80, size.max())].max(),
            scores.inline,
        ],
        [
            measures.inherited(np.minimum(scores.box_inherited, 0)),
            measures.inherited(np.maximum(scores.box_inherited, 0)),
        ],
        per_group[measures.around],
        _means(measures, names, weights)[:3],
        [
            text,
            shifted(text, -1),
            shifted(text, 1),
            text[measures.section],
            text[measures.group_start[measures.around[2]]],
        ],
        [np.full(len(size), (text * weights).sum() / weights.sum())],
        _means(measures, text, weights)[:4],
    ]
    return np.concatenate(columns, dtype=np.float32)


def second_rows(measures: Measures, first: NDArray[np.float32], chance: Floats) -> NDArray[np.float32]:
    """`first`, and how the first forest judged each block's neighbours, containers and twins."""
    size, count = measures.size, len(chance)
    position = np.arange(count)
    mass = chance * size
    sums = running(np.array([mass, size, chance]))
    total = sums[0, -1] + 1e-6
    held = sums[:, measures.group_end] - sums[:, measures.group_start]
    outer = measures.around[1:]
    # The group that alone would make the best answer.
    fit = 2 * held[0] / (held[1] + total)
    best = int(fit.argmax())
    start, end = measures.group_start[best], measures.group_end[best]
    windows = []
    for reach in (3, 10):
        before = sums[:2, :-1] - sums[:2, np.maximum(position - reach, 0)]
        after = sums[:2, np.minimum(position + reach + 1, count)] - sums[:2, 1:]
        windows += [before[0] / (before[1] + 1), after[0] / (after[1] + 1)]
    sure = (chance > 0.6) & (size > 60)
    previous = np.maximum.accumulate(np.where(sure, position, -1))
    following = np.minimum.accumulate(np.where(sure, position, count)[::-1])[::-1]
    kin = []
    for same in (measures.twins, measures.section):
        same_mass = np.bincount(same, mass)[same]
        kin += [same_mass / np.bincount(same, size)[same], same_mass / total]
    whole_page = np.array(
        [total, total / sums[1, -1], fit[best], (mass * chance).sum() / total, chance.max()]
    )
    columns: list[ArrayLike] = [
        first,
        [
            chance,
            chance - whole_page[3],
            chance[measures.section],
            *(shifted(chance, by) for by in (-2, -1, 1, 2)),
        ],
        windows,
        (held[0] / held[1])[outer],
        (held[0] / total)[outer],
        ((held[0][outer] - mass) / (held[1][outer] - size + 1))[:2],
        (held[2] / (measures.group_end - measures.group_start))[outer[:3]],
        [sums[0, :-1] / total, 1 - sums[0, 1:] / total, sums[0, :-1], total - sums[0, 1:]],
        [
            np.where(previous < 0, 999, position - previous),
            np.where(following == count, 999, following - position),
        ],
        [np.minimum(position - start, 0) + np.maximum(position - end + 1, 0)],
        kin,
        np.broadcast_to(whole_page[:, None], (len(whole_page), count)),
    ]
    return np.concatenate(columns, dtype=np.float32)
