"""The inputs of the network. Training and reading both build them here."""

import numpy as np

from forage.extraction.html.selection.arrays import Ints, Rows, covering, running, shifted, stacked, within
from forage.extraction.html.selection.lexicon import WordScores
from forage.extraction.html.selection.measures import Measures

# The six blocks on either side, and the one on either side, as offsets of a start and an end.
_WINDOWS = np.array([[-6, 1, -1, 1], [0, 7, 0, 2]])[:, :, None]
SURROUNDINGS = 10


def features(measures: Measures, scores: WordScores) -> Rows:
    """The measures, and the scores of the words in and around each block."""
    boxes, size, text = measures.boxes, measures.text.size, scores.text
    count, inherited, small = len(size), scores.box_inherited, scores.box_inherited * ~boxes.large
    every, against, favouring = (
        covering(boxes.start, boxes.end, values, count)
        for values in (inherited, np.minimum(small, 0), np.maximum(small, 0))
    )
    own = np.bincount(boxes.group, scores.box_own)[boxes.around[0]] + scores.inline
    names = every + own
    weights = np.sqrt(size)
    sums = running(np.array([names * weights, text * weights, weights]))
    held = within(sums, boxes.group_start, boxes.group_end)
    means = held[:2] / held[2]
    return stacked(
        [
            *(names, text, measures.rows),
            *(names - means[0, -1], names - names[size >= min(80, size.max())].max()),
            *(scores.inline, own, against, favouring, against + favouring + own),
            np.bincount(boxes.group, inherited)[boxes.around],
            means.take(boxes.around[1:5], axis=1).reshape(-1, count),
            *(text - means[1, -1], shifted(text, -1), shifted(text, 1), text[measures.section]),
            text[boxes.group_start[boxes.around[1:3]]],
            np.array([[means[1, -1]], [scores.known]]).repeat(count, axis=1),
        ]
    )


def surroundings(measures: Measures) -> Ints:
    """The starts and the ends of the runs of blocks that each block is judged beside: three of its
    containers, its card, its section, the page and its neighbours.
    """
    boxes, section, count = measures.boxes, measures.section, measures.text.count
    groups = np.array([boxes.around[1], boxes.around[2], boxes.around[4], measures.card])
    runs = np.empty((2, SURROUNDINGS, count), np.intp)
    runs[0, :4], runs[1, :4] = boxes.group_start[groups], boxes.group_end[groups]
    runs[0, 4], runs[1, 4] = section, section.searchsorted(section, "right")
    runs[0, 5], runs[1, 5] = 0, count
    runs[:, 6:] = np.minimum(np.maximum(measures.text.position + _WINDOWS, 0), count)
    return runs
