"""What can be measured on a page's blocks without a model, as arrays with one column per block.

The network knows each measure by its row, so a change of order or meaning needs a new model.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forage.extraction.html.blocks import Kind
from forage.extraction.html.page import Page
from forage.extraction.html.selection import text_measures as t
from forage.extraction.html.selection.arrays import (
    Floats,
    Ints,
    Rows,
    last_where,
    running,
    shifted,
    stacked,
    within,
)
from forage.extraction.html.selection.containers import ARTICLE, MAIN, POST, Containers
from forage.extraction.html.selection.cues import TEXT_CUES

_PAGE_KINDS = (
    "og:article",
    "product",
    "itemlist|collection",
    "article|posting",
    "forum|qapage",
    "service|faq",
)
_ADDRESS_KINDS = (
    "/(?:products?|p|dp|item)/",
    "/(?:collections?|c|categor|shop|browse)",
    "blog|news|article|20\\d\\d/",
    "docs?\\b|reference|manual|wiki|guide|api\\b",
    "forum|thread|topic|/t/|question|discuss|communit",
)
# Short lines of these kinds tend to stand where an article has ended.
_CLOSERS = [TEXT_CUES.row[kind] for kind in ("related", "share", "comments", "offer", "review")]
_SHORT_LINE = 70


@dataclass
class Measures:
    """`twins` is equal for blocks set in the same markup, and `section` for those under one heading.

    `card` is the group around each block that its siblings resemble.
    """

    rows: Rows
    text: t.TextMeasures
    boxes: Containers
    twins: Ints
    section: Ints
    card: Ints


def measure(page: Page) -> Measures:
    text = t.TextMeasures(page)
    boxes = Containers(page.layout, text)
    twins, (card, siblings) = boxes.twins(), boxes.cards()
    section = np.maximum(last_where(text.heading, text.position), 0)
    closing = text.cues[_CLOSERS] * (text.size < _SHORT_LINE)
    closers = running(np.minimum(closing.sum(axis=0), 1))
    rows = stacked(
        [
            *(text.outline, *text.rows, *_place(text), *_twins(text, twins), siblings),
            *(text.position - section, text.level[section], np.bincount(section, text.prose)[section]),
            *(closing.take(section, axis=1), text.clutter[section], closers[1:] - closers[section]),
            closers[1:] - closers[text.sums[t.PROSE, 1:].searchsorted(0.3 * text.sums[t.PROSE, -1])],
            *boxes.rows(card),
            *(row for reach in (3, 12) for row in _window(text, reach)),
            *(shifted(text.outline, -1), shifted(text.outline, 1)),
            np.array(_whole_page(page, text, boxes, siblings[0]))[:, None].repeat(text.count, axis=1),
        ]
    )
    return Measures(rows, text, boxes, twins, section, card)


def _place(text: t.TextMeasures) -> list[NDArray[Any]]:
    """How far each block is from the page's start, its title and its end: in blocks, text and prose."""
    before, total, position = text.sums[:3:2, :-1], text.total[:3:2], text.position
    since_title = before - before[:, max(text.title, 0), None]
    return [
        np.minimum(position - text.title, 500) * (text.title >= 0),
        *(before / total, since_title / total, since_title, position / text.count, text.count - position),
    ]


def _twins(text: t.TextMeasures, twins: Ints) -> list[NDArray[Any]]:
    count, size = np.bincount(twins)[twins], np.bincount(twins, text.size)[twins]
    return [count, size / text.total[t.SIZE], size / count, np.bincount(twins, text.linked)[twins] / size]


def _window(text: t.TextMeasures, reach: int) -> list[Floats]:
    near = within(text.sums[:3], text.position - reach, text.position + (reach + 1))
    return [near[0], near[1:] / near[0]]


def _whole_page(page: Page, text: t.TextMeasures, boxes: Containers, siblings: Ints) -> list[Any]:
    total = text.total[:, 0].tolist()
    size, count = total[t.SIZE], text.count
    address = page.url.lower().partition("://")[2]
    path = address.partition("/")[2].rstrip("/")
    regions = boxes.marked.sum(axis=1)
    return [
        *(size, total[t.LINKED] / size, total[t.PROSE], total[t.PROSE] / size, count),
        *(total[t.FIGURES] / count, total[t.PRICES] / count, text.cues[TEXT_CUES.row["shop"]].sum()),
        *(np.count_nonzero(text.level == 1), np.count_nonzero(text.kind == Kind.CODE)),
        *(regions[ARTICLE], regions[POST], text.prose[siblings > 2].sum() / total[t.PROSE]),
        *(text.size[boxes.regions[region] > 0].sum() / size for region in (MAIN, ARTICLE)),
        *(len(path), path.count("-"), bool(page.metadata.date)),
        *(bool(re.search(pattern, page.metadata.kinds)) for pattern in _PAGE_KINDS),
        *(bool(re.search(pattern, address)) for pattern in _ADDRESS_KINDS),
    ]
